"""The input and output of a fixation classifier: gaze samples with rays, and their labels."""

import math
from enum import Enum, auto
from typing import NamedTuple


class RaySample(NamedTuple):
    """A valid gaze sample: its normalised image point, and its direction as a unit ray."""

    stamp_ns: int
    x: float
    y: float
    ray: tuple[float, float, float]


def angle_deg(first: RaySample, second: RaySample) -> float:
    """The visual angle between two samples."""
    return math.degrees(2 * math.asin(min(1.0, math.dist(first.ray, second.ray) / 2)))


class SampleLabel(Enum):
    FIXATION = auto()
    """The sample belongs to the same fixation as any fixation samples just before it."""
    ONSET = auto()
    """The sample follows a saccade. It ends any fixation, and may start the next."""
    DRIFT_ONSET = auto()
    """As ONSET, but gaze drifted here, so there is no post-saccadic oscillation to skip."""
    SACCADE = auto()
    """The sample belongs to no fixation."""
