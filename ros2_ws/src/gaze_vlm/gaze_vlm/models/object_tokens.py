"""The visual tokens of a masked object, from SmolVLM's cached patch features."""

from typing import Any, NamedTuple

import torch

from gaze_vlm.cancellation import CancelCheck
from gaze_vlm.engines.visual_token_cache import Encoder, VisualTokenCache
from gaze_vlm.models.families import resize_grid, smolvlm_project_tokens
from gaze_vlm.models.interface import ModelInput
from gaze_vlm.models.token_selection import dilate_masks, tokens_by_cover

_CACHED_VIEWS = 8
"""More than the synchronizer's recent scene views. Each takes 2 MB."""


class EncodedViews(NamedTuple):
    """Each view's visual tokens, and the time that encoding took, even if it was done earlier."""

    tokens: list[torch.Tensor]
    encode_ms: float


class ObjectTokens:
    """Caches a view's patch features, so that one encoding serves any mask."""

    def __init__(self, network: Any, encode_patches: Encoder) -> None:
        self._network = network
        self.patch_cache = VisualTokenCache(encode_patches, _CACHED_VIEWS)

    @torch.inference_mode()
    def of_mask(self, model_input: ModelInput, cancelled: CancelCheck) -> EncodedViews:
        """The tokens of the object that the input's mask marks on its one view."""
        (patches,), encode_ms = self.patch_cache.encode(model_input.views, cancelled)
        masks = dilate_masks(torch.tensor(model_input.view_mask, device=patches.device)[None] / 255)
        trained_side = self._network.model.vision_model.embeddings.num_patches_per_side
        patches = resize_grid(patches, trained_side, "bilinear")
        tokens = smolvlm_project_tokens(self._network, patches)
        return EncodedViews([*tokens_by_cover(tokens[None], masks)], encode_ms)
