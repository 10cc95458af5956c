"""The visual tokens of masked objects, from SmolVLM's cached patch features."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.torch import load_file

from gaze_core.errors import InputError, one_line
from gaze_core.records import Pixels
from gaze_vlm.cancellation import CancelCheck
from gaze_vlm.engines.visual_token_cache import Encoder, VisualTokenCache
from gaze_vlm.models.families import smolvlm_project_tokens
from gaze_vlm.models.region_adapter import RegionAdapter
from gaze_vlm.models.token_selection import tokens_by_cover

_CACHED_VIEWS = 8
"""More than the synchronizer's recent scene views. Each takes 3 MB."""


class ObjectTokens:
    """Caches a view's patch features, so that one encoding serves any mask, or none.

    A file that is not an adapter raises `InputError`.
    """

    def __init__(self, network: Any, encode_patches: Encoder, adapter_file: str) -> None:
        self._network = network
        self._adapter = _load_adapter(adapter_file, network.device) if adapter_file else None
        self.patch_cache = VisualTokenCache(encode_patches, _CACHED_VIEWS)

    def of_whole_views(self, views: Sequence[Pixels]) -> tuple[list[torch.Tensor], float]:
        """The base model's own tokens, and the views' encoding time in ms, even if cached."""
        patches, encode_ms = self.patch_cache.encode(views)
        return [smolvlm_project_tokens(self._network, each) for each in patches], encode_ms

    @torch.inference_mode()
    def of_masks(
        self, views: Sequence[Pixels], masks: Sequence[NDArray[np.uint8]], cancelled: CancelCheck
    ) -> tuple[list[torch.Tensor], float]:
        """Each masked object's tokens, and the views' encoding time in ms, even if cached."""
        patches, encode_ms = self.patch_cache.encode(views, cancelled)
        covers = torch.from_numpy(np.array(masks) / np.float32(255)).to(self._network.device)
        features = torch.stack(patches)
        tokens = self._network.model.connector(features)
        if self._adapter:
            tokens = self._adapter(tokens, features, covers)
        else:
            tokens = tokens_by_cover(tokens, covers)
        return list(tokens.to(self._network.dtype)), encode_ms


@cache
def _load_adapter(path: str, device: torch.device) -> RegionAdapter:
    try:
        tensors = load_file(path)
        sizes = len(tensors["embed_patch.0.weight"]), len(tensors["correction.bias"])
        adapter = RegionAdapter(*sizes, len(tensors["queries"]))
        adapter.load_state_dict(tensors)
    except (OSError, SafetensorError, KeyError, RuntimeError) as error:
        raise InputError(f"{path}: not a region adapter: {one_line(error)}") from None
    return adapter.to(device).eval()
