"""Relates a found object to others: similar ones in a heap, and those that the wearer rejected."""

from dataclasses import replace

import numpy as np

from gaze_core.records import Keyframe
from gaze_vlm.grounding import regions
from gaze_vlm.grounding.objects import GroundedObject
from gaze_vlm.settings import GroundingSettings

_ALIKE, _MIN_COVER = 0.85, 0.7


def merge_similar(
    found: GroundedObject, keyframe: Keyframe, settings: GroundingSettings
) -> GroundedObject:
    """For "these": one object made of it and of the other candidates that look like it."""
    others = [
        each for each in (found.whole, *found.runners_up) if each and _is_similar(found, each)
    ]
    members = [found, *others]
    mask = np.maximum.reduce([each.mask for each in members if each.mask is not None])
    joined = regions.from_mask(found.word, mask, keyframe, settings)
    return replace(
        found,
        box=joined.box,
        region=joined.region,
        mask=mask,
        view_mask=np.maximum.reduce([o.view_mask for o in members if o.view_mask is not None]),
        confidence=found.confidence + sum(o.confidence for o in others if o is not found.whole),
        whole=None,
        runners_up=tuple(each for each in found.runners_up if each not in others),
    )


def is_same_or_part(found: GroundedObject, other: GroundedObject) -> bool:
    """Whether it lies within the other object, or is only a looser outline of that."""
    if found.mask is None or other.mask is None:
        return False
    shared = np.count_nonzero(found.mask & other.mask)
    is_within, is_around = (
        shared >= _MIN_COVER * np.count_nonzero(o) for o in (found.mask, other.mask)
    )
    return bool(is_within or (is_around and _is_similar(found, other)))


def _is_similar(one: GroundedObject, other: GroundedObject) -> bool:
    if one.embedding is None or other.embedding is None:
        return False
    lengths = np.linalg.norm(one.embedding) * np.linalg.norm(other.embedding)
    return one.name(0) == other.name(0) or bool(one.embedding @ other.embedding >= _ALIKE * lengths)
