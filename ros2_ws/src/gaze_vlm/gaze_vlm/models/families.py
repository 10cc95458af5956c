"""Where model families differ: how views become pixel tensors and image tokens in a prompt."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from transformers import Qwen2VLImageProcessorPil

from gaze_core.records import Pixels

Shape = Sequence[int]
"""It begins with a view's height and width."""


class Family(Protocol):
    image_token: str
    """What the chat template writes for one image."""
    end_token: str
    """What ends the model's turn."""

    def encode(self, network: Any, views: Sequence[Pixels]) -> list[torch.Tensor]:
        """Each view's visual tokens, as tokens × width."""
        ...

    def placeholder(self, tokens: int) -> str:
        """The text that stands for a view of so many tokens."""
        ...

    def positions(
        self, shapes: Sequence[Shape], is_visual: torch.Tensor
    ) -> dict[str, torch.Tensor]:
        """What else the language model needs to place the visual tokens."""
        ...


class SmolVlm:
    """Each view is one tile, as the stock processor makes with image splitting off."""

    image_token = "<image>"
    end_token = "<end_of_utterance>"

    def encode(self, network: Any, views: Sequence[Pixels]) -> list[torch.Tensor]:
        features = []
        for view in views:
            pixels = torch.from_numpy(view.astype(np.float32) / 127.5 - 1).permute(2, 0, 1)[None]
            patches = network.model.vision_model(pixels.to(network.device, network.dtype))
            features.append(network.model.connector(patches.last_hidden_state)[0])
        return features

    def placeholder(self, tokens: int) -> str:
        edge = "<fake_token_around_image>"
        return f"{edge}<global-img>{self.image_token * tokens}{edge}"

    def positions(
        self, shapes: Sequence[Shape], is_visual: torch.Tensor
    ) -> dict[str, torch.Tensor]:
        return {}


class QwenVl:
    """Views go in as images. As a video, each two keyframes would share one set of tokens."""

    image_token = "<|image_pad|>"
    end_token = "<|im_end|>"

    def __init__(self, folder: Path) -> None:
        self._processor = Qwen2VLImageProcessorPil.from_pretrained(folder)

    def encode(self, network: Any, views: Sequence[Pixels]) -> list[torch.Tensor]:
        # Left to resize, the processor would enlarge the paper's one-token thumbnail to four.
        batch = self._processor(
            list(views), do_resize=False, input_data_format="channels_last", return_tensors="pt"
        ).to(network.device)
        features = network.model.get_image_features(batch["pixel_values"], batch["image_grid_thw"])
        return list(features.pooler_output)

    def placeholder(self, tokens: int) -> str:
        return self.image_token * tokens

    def positions(
        self, shapes: Sequence[Shape], is_visual: torch.Tensor
    ) -> dict[str, torch.Tensor]:
        patch = self._processor.patch_size
        grids = [(1, shape[0] // patch, shape[1] // patch) for shape in shapes]
        return {
            "image_grid_thw": torch.tensor(grids, device=is_visual.device),
            "mm_token_type_ids": is_visual.int(),
        }


class QwenOmni(QwenVl):
    """Qwen2.5-Omni's thinker, which sees as Qwen2.5-VL does."""

    image_token = "<|IMAGE|>"
    audio_token = "<|AUDIO|>"

    def positions(
        self, shapes: Sequence[Shape], is_visual: torch.Tensor
    ) -> dict[str, torch.Tensor]:
        return {"image_grid_thw": super().positions(shapes, is_visual)["image_grid_thw"]}


def family_of(network: Any, folder: Path) -> Family:
    if network.config.model_type == "qwen2_5_omni_thinker":
        return QwenOmni(folder)
    return QwenVl(folder) if network.config.model_type == "qwen2_5_vl" else SmolVlm()
