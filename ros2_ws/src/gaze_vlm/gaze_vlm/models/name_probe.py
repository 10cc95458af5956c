"""A linear probe that recognises common objects from the vision encoder's patch features.

Those features say more about a masked object than a small language model reads from its visual
tokens. The probe only biases the logits of its names, so the model keeps its own vocabulary.
"""

import json
from collections.abc import Sequence
from functools import cache

import torch
from safetensors import SafetensorError, safe_open
from torch import nn
from torch.nn import functional

from gaze_core.errors import InputError, one_line
from gaze_vlm.models.token_selection import mask_cover

_BIAS_PER_LOG_ODDS, _NEUTRAL_LOG_ODDS, _BIAS_RANGE = 3.0, -0.5, (-2.0, 15.0)
"""A name that the probe rejects is lowered a little, and one that it is sure of nearly forced."""
_SAME_SUBJECT_COSINE = 0.2


class NameProbe(nn.Module):
    """Has a class for each of `names`, and a last one for everything else."""

    patch_mean: torch.Tensor
    patch_std: torch.Tensor

    def __init__(self, patch_size: int, names: Sequence[str]) -> None:
        super().__init__()
        self.names = list(names)
        self.register_buffer("patch_mean", torch.zeros(patch_size))
        self.register_buffer("patch_std", torch.ones(patch_size))
        self.classify = nn.Linear(patch_size, len(names) + 1)

    def pool(self, patches: torch.Tensor, masks: torch.Tensor) -> torch.Tensor:
        """The mean standardized feature under each mask. `patches` is one view's, in rows."""
        weights = mask_cover(masks, len(patches)) ** 2 + 1e-9
        pooled = weights / weights.sum(1, keepdim=True) @ normalize_patches(patches)
        return (pooled - self.patch_mean) / self.patch_std

    def name_biases(self, patches: torch.Tensor, mask: torch.Tensor) -> list[float]:
        """What to add to the language model's logits for each of `names`."""
        probabilities = self.classify(self.pool(patches, mask[None]))[0].softmax(0)[:-1]
        biases = _BIAS_PER_LOG_ODDS * (probabilities.logit(1e-6) - _NEUTRAL_LOG_ODDS)
        return list(biases.clamp(*_BIAS_RANGE).tolist())

    def is_main_subject(self, patches: torch.Tensor, mask: torch.Tensor) -> bool:
        """Whether three quarters of the view's middle look like what is under the mask.

        That holds for an object that fills the view, for a part of one, and for one of a heap.
        """
        # One mask for each of the middle 4 × 4 cells of an 8 × 8 grid.
        cells = torch.eye(64, device=mask.device).reshape(8, 8, 8, 8)[2:6, 2:6].flatten(0, 1)
        features = self.pool(patches, cells), self.pool(patches, mask[None])
        return bool(functional.cosine_similarity(*features).quantile(0.25) > _SAME_SUBJECT_COSINE)


def normalize_patches(patches: torch.Tensor) -> torch.Tensor:
    """Layer-normalize each patch's features, since a few patches have very large ones."""
    return functional.layer_norm(patches.float(), patches.shape[-1:])


@cache
def load_name_probe(path: str, device: torch.device) -> NameProbe:
    """A file that is not a probe raises `InputError`."""
    try:
        with safe_open(path, "pt") as file:
            tensors, names = file.get_tensors(), json.loads(file.metadata()["names"])
        probe = NameProbe(len(tensors["patch_mean"]), names)
        probe.load_state_dict(tensors)
    except (OSError, SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{path}: not a name probe: {one_line(error)}") from None
    return probe.to(device).requires_grad_(False)
