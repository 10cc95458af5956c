"""Grounding: from a query to the objects that its words point at. It uses no language model."""

from gaze_vlm.grounding.objects import GroundedObject, Grounding, Hints, Mask, SoftMask, Source
from gaze_vlm.grounding.stage import ground, prepare_grounding, wants_whole_frame

__all__ = [
    "GroundedObject",
    "Grounding",
    "Hints",
    "Mask",
    "SoftMask",
    "Source",
    "ground",
    "prepare_grounding",
    "wants_whole_frame",
]
