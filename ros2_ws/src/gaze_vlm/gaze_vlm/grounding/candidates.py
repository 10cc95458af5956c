"""Grouping a view's ranked mask proposals into distinct candidate objects."""

from typing import NamedTuple

import torch

from gaze_vlm.grounding.objects import SoftMask
from gaze_vlm.grounding.ranker import mask_iou, merge_masks

MIN_VOTE = 0.35
"""A soft mask counts as on its object from this share of its peak."""
_SAME_OBJECT_IOU = 0.5
_MIN_WHOLE_COVER, _MIN_WHOLE_GROWTH, _MIN_WHOLE_PROBABILITY = 0.8, 2.0, 0.1
"""A whole covers this share of its part, is this many times as large, and is this likely."""
_MAX_RUNNERS_UP, _MIN_RUNNER_UP_PROBABILITY = 3, 0.02


class Candidate(NamedTuple):
    """`confidence` is the probability of the proposals that agree with the mask."""

    mask: SoftMask
    confidence: float


class Candidates(NamedTuple):
    """The likeliest object, the whole around it if one is plausible, and the other objects."""

    first: Candidate
    whole: Candidate | None
    others: tuple[Candidate, ...]


def group_proposals(masks: torch.Tensor, probabilities: torch.Tensor) -> Candidates:
    """`masks` is proposals × cells × cells, from 0 to 1, and each has one of `probabilities`."""

    def merge(weights: torch.Tensor) -> Candidate:
        mask: SoftMask = (255 * merge_masks(masks, weights)).round().byte().cpu().numpy()
        mask.flags.writeable = False
        return Candidate(mask, min(float(weights.sum()), 1.0))

    same_object = mask_iou(masks[:, None], masks) > _SAME_OBJECT_IOU
    ranked, unclaimed = list[Candidate](), probabilities
    for _ in range(1 + _MAX_RUNNERS_UP):
        groups = unclaimed * same_object
        group = groups[groups.sum(1).argmax()]
        if not ranked or group.sum() >= _MIN_RUNNER_UP_PROBABILITY:
            ranked.append(merge(group))
            unclaimed = unclaimed - group

    binary, found = masks > 0.5, masks.new_tensor(ranked[0].mask) >= 255 * MIN_VOTE
    covers = (binary & found).sum((1, 2)) >= _MIN_WHOLE_COVER * found.sum()
    around = probabilities * (covers & (binary.sum((1, 2)) >= _MIN_WHOLE_GROWTH * found.sum()))
    whole = merge(around) if around.sum() > _MIN_WHOLE_PROBABILITY else None
    return Candidates(ranked[0], whole, tuple(ranked[1:]))
