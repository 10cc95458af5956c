"""Where model families differ: how views become pixel tensors and image tokens in a prompt."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from transformers import Qwen2VLImageProcessorPil

from gaze_core.records import Pixels
from gaze_vlm.cancellation import CancelCheck, check, never

Shape = Sequence[int]
"""It begins with a view's height and width."""


class Family(Protocol):
    image_token: str
    """What the chat template writes for one image."""
    end_token: str
    """What ends the model's turn."""

    def encode(self, network: Any, view: Pixels, dropped: CancelCheck = never) -> torch.Tensor:
        """Its visual tokens, as tokens × width, by transformers' own layers."""
        ...

    def placeholder(self, tokens: int) -> str:
        """The text that stands for a view of so many tokens."""
        ...

    def positions(
        self, shapes: Sequence[Shape], is_visual: torch.Tensor
    ) -> dict[str, torch.Tensor]:
        """What else the language model needs to place the visual tokens."""
        ...

    def places(self, network: Any, shapes: Sequence[Shape], ids: torch.Tensor) -> torch.Tensor:
        """Each token's rotary position, as axes × tokens."""
        ...


class SmolVlm:
    """Each view is one tile, as the stock processor makes with image splitting off."""

    image_token = "<image>"
    end_token = "<end_of_utterance>"

    def encode(self, network: Any, view: Pixels, dropped: CancelCheck = never) -> torch.Tensor:
        hidden = smolvlm_patches(network, view)
        for layer in network.model.vision_model.encoder.layers:
            check(dropped)
            hidden = layer(hidden, None)
        return smolvlm_tokens(network, hidden)

    def placeholder(self, tokens: int) -> str:
        edge = "<fake_token_around_image>"
        return f"{edge}<global-img>{self.image_token * tokens}{edge}"

    def positions(
        self, shapes: Sequence[Shape], is_visual: torch.Tensor
    ) -> dict[str, torch.Tensor]:
        return {}

    def places(self, network: Any, shapes: Sequence[Shape], ids: torch.Tensor) -> torch.Tensor:
        return torch.arange(len(ids))[None]


def smolvlm_patches(network: Any, view: Pixels) -> torch.Tensor:
    """What SmolVLM's vision layers take."""
    embeddings = network.model.vision_model.embeddings
    pixels = torch.from_numpy(view.astype(np.float32) / 127.5 - 1).permute(2, 0, 1)[None]
    grid = [side // embeddings.patch_size for side in view.shape[:2]]
    everywhere = torch.ones(1, *grid, dtype=torch.bool, device=network.device)
    patches: torch.Tensor = embeddings(pixels.to(network.device, network.dtype), everywhere)
    return patches


def smolvlm_tokens(network: Any, hidden: torch.Tensor) -> torch.Tensor:
    """What those layers give, as tokens of the language model."""
    tokens: torch.Tensor = network.model.connector(
        network.model.vision_model.post_layernorm(hidden)
    )
    return tokens[0]


class QwenVl:
    """Views go in as images. As a video, each two keyframes would share one set of tokens."""

    image_token = "<|image_pad|>"
    end_token = "<|im_end|>"

    def __init__(self, folder: Path) -> None:
        self.processor = Qwen2VLImageProcessorPil.from_pretrained(folder)

    def encode(self, network: Any, view: Pixels, dropped: CancelCheck = never) -> torch.Tensor:
        # Left to resize, the processor would enlarge the paper's one-token thumbnail to four.
        batch = self.processor(
            [view], do_resize=False, input_data_format="channels_last", return_tensors="pt"
        ).to(network.device)
        with ExitStack() as hooks:
            for block in network.model.visual.blocks:
                hooks.enter_context(block.register_forward_pre_hook(lambda *_: check(dropped)))
            found = network.model.get_image_features(batch["pixel_values"], batch["image_grid_thw"])
        tokens: torch.Tensor = found.pooler_output[0]
        return tokens

    def placeholder(self, tokens: int) -> str:
        return self.image_token * tokens

    def positions(
        self, shapes: Sequence[Shape], is_visual: torch.Tensor
    ) -> dict[str, torch.Tensor]:
        patch = self.processor.patch_size
        grids = [(1, shape[0] // patch, shape[1] // patch) for shape in shapes]
        return {
            "image_grid_thw": torch.tensor(grids, device=is_visual.device),
            "mm_token_type_ids": is_visual.int(),
        }

    def places(self, network: Any, shapes: Sequence[Shape], ids: torch.Tensor) -> torch.Tensor:
        layout = self.positions(shapes, ids[None] == network.config.image_token_id)
        found: torch.Tensor = network.model.get_rope_index(ids[None], **layout)[0]
        return found[:, 0]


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
