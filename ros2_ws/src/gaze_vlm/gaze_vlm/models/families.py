"""What differs between model families: encoding a view, and placing its tokens in a prompt."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from transformers import Qwen2VLImageProcessorPil

from gaze_core.records import Pixels
from gaze_vlm.cancellation import CancelCheck, not_cancelled, raise_if_cancelled
from gaze_vlm.engines.transformers_decoder import cancellable_layers

ViewShape = Sequence[int]
"""A view's array shape, which begins with its height and width in pixels."""


class Family(Protocol):
    """The architecture-specific steps that `LocalModel` needs."""

    image_token: str
    """The token that the chat template writes for one image."""
    end_token: str
    """The token that ends the model's turn."""

    def encode(
        self, network: Any, view: Pixels, cancelled: CancelCheck = not_cancelled
    ) -> torch.Tensor:
        """Encode a view with transformers' own layers, into tokens × hidden size."""
        ...

    def image_placeholder(self, tokens: int) -> str:
        """The prompt text that stands for a view with that many visual tokens."""
        ...

    def model_kwargs(
        self, shapes: Sequence[ViewShape], is_visual: torch.Tensor
    ) -> dict[str, torch.Tensor]:
        """Extra arguments with which the network positions visual tokens.

        `is_visual` is a batch × tokens boolean mask of the image placeholders.
        """
        ...

    def position_ids(
        self, network: Any, shapes: Sequence[ViewShape], ids: torch.Tensor
    ) -> torch.Tensor:
        """The rotary position of each token of one prompt, as axes × tokens."""
        ...


class SmolVlm:
    """SmolVLM. Each view is one tile, as from the stock processor with image splitting off."""

    image_token = "<image>"
    end_token = "<end_of_utterance>"

    def encode(
        self, network: Any, view: Pixels, cancelled: CancelCheck = not_cancelled
    ) -> torch.Tensor:
        return smolvlm_project_tokens(network, self.encode_patches(network, view, cancelled))

    def encode_patches(
        self,
        network: Any,
        view: Pixels,
        cancelled: CancelCheck = not_cancelled,
        interpolate: bool = False,
    ) -> torch.Tensor:
        """The vision encoder's output, before the connector, as patches × vision hidden size."""
        hidden = smolvlm_embed_patches(network, view, interpolate)
        for layer in network.model.vision_model.encoder.layers:
            raise_if_cancelled(cancelled)
            hidden = layer(hidden, None)
        patches: torch.Tensor = network.model.vision_model.post_layernorm(hidden)[0]
        return patches

    def image_placeholder(self, tokens: int) -> str:
        boundary = "<fake_token_around_image>"
        return f"{boundary}<global-img>{self.image_token * tokens}{boundary}"

    def model_kwargs(
        self, shapes: Sequence[ViewShape], is_visual: torch.Tensor
    ) -> dict[str, torch.Tensor]:
        return {}

    def position_ids(
        self, network: Any, shapes: Sequence[ViewShape], ids: torch.Tensor
    ) -> torch.Tensor:
        return torch.arange(len(ids))[None]


def smolvlm_embed_patches(network: Any, view: Pixels, interpolate: bool = False) -> torch.Tensor:
    """Compute the input of SmolVLM's first vision layer: 1 × patches × vision hidden size.

    For a view below the trained size, transformers takes the nearest position embeddings. To
    `interpolate` them instead keeps the features closer to those of the trained size.
    """
    embeddings = network.model.vision_model.embeddings
    pixels = torch.from_numpy(view.astype(np.float32) / 127.5 - 1).permute(2, 0, 1)[None]
    pixels = pixels.to(network.device, network.dtype)
    rows, columns = (side // embeddings.patch_size for side in view.shape[:2])
    if interpolate:
        positions = resize_grid(embeddings.position_embedding.weight, rows, "bicubic")
        return torch.add(embeddings.patch_embedding(pixels).flatten(2).mT, positions).contiguous()
    patches: torch.Tensor = embeddings(pixels, pixels.new_ones(1, rows, columns, dtype=torch.bool))
    return patches


def resize_grid(features: torch.Tensor, side: int, mode: str) -> torch.Tensor:
    """Resample a square grid of features, given as cells × hidden size, to `side` cells a side."""
    grid = features.T.unflatten(1, (math.isqrt(len(features)), -1))
    resized = torch.nn.functional.interpolate(grid[None].float(), side, mode=mode)
    return resized[0].flatten(1).T.to(features.dtype).contiguous()


def smolvlm_project_tokens(network: Any, patches: torch.Tensor) -> torch.Tensor:
    """Project a view's patch features to the language model's tokens × hidden size."""
    tokens: torch.Tensor = network.model.connector(patches[None])
    return tokens[0]


class QwenVl:
    """Qwen2.5-VL. Views go in as images, because a video would merge each pair of keyframes."""

    image_token = "<|image_pad|>"
    end_token = "<|im_end|>"

    def __init__(self, folder: Path) -> None:
        self.processor = Qwen2VLImageProcessorPil.from_pretrained(folder)

    def encode(
        self, network: Any, view: Pixels, cancelled: CancelCheck = not_cancelled
    ) -> torch.Tensor:
        # The processor's own resizing would enlarge GazeVLM's one-token thumbnail to four tokens.
        batch = self.processor(
            [view], do_resize=False, input_data_format="channels_last", return_tensors="pt"
        ).to(network.device)
        with cancellable_layers(network.model.visual, cancelled):
            output = network.model.get_image_features(
                batch["pixel_values"], batch["image_grid_thw"]
            )
        tokens: torch.Tensor = output.pooler_output[0].to(network.lm_head.weight.dtype)
        return tokens

    def image_placeholder(self, tokens: int) -> str:
        return self.image_token * tokens

    def model_kwargs(
        self, shapes: Sequence[ViewShape], is_visual: torch.Tensor
    ) -> dict[str, torch.Tensor]:
        patch_px = self.processor.patch_size
        grids = [(1, shape[0] // patch_px, shape[1] // patch_px) for shape in shapes]
        return {
            "image_grid_thw": torch.tensor(grids, device=is_visual.device),
            "mm_token_type_ids": is_visual.int(),
        }

    def position_ids(
        self, network: Any, shapes: Sequence[ViewShape], ids: torch.Tensor
    ) -> torch.Tensor:
        kwargs = self.model_kwargs(shapes, ids[None] == network.config.image_token_id)
        positions: torch.Tensor = network.model.get_rope_index(ids[None], **kwargs)[0]
        return positions[:, 0]


class QwenOmni(QwenVl):
    """Qwen2.5-Omni's thinker, whose vision encoder is Qwen2.5-VL's."""

    image_token = "<|IMAGE|>"
    audio_token = "<|AUDIO|>"

    def model_kwargs(
        self, shapes: Sequence[ViewShape], is_visual: torch.Tensor
    ) -> dict[str, torch.Tensor]:
        return {"image_grid_thw": super().model_kwargs(shapes, is_visual)["image_grid_thw"]}


def detect_family(network: Any, folder: Path) -> Family:
    """The family of a loaded network. `folder` holds its image processor's configuration."""
    if network.config.model_type == "qwen2_5_omni_thinker":
        return QwenOmni(folder)
    return QwenVl(folder) if network.config.model_type == "qwen2_5_vl" else SmolVlm()
