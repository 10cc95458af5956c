"""A gaze sample with its direction, which is what the detectors judge."""

import math
from enum import Enum, auto
from typing import NamedTuple


class Point(NamedTuple):
    stamp_ns: int
    x: float
    y: float
    ray: tuple[float, float, float]


def angle_deg(one: Point, other: Point) -> float:
    return math.degrees(2 * math.asin(min(1.0, math.dist(one.ray, other.ray) / 2)))


class Verdict(Enum):
    CONTINUES = auto()
    """The sample is steady, and belongs with any steady samples just before it."""
    STARTS = auto()
    """Any fixation before it is over; it may be the first of the next."""
    DRIFTED = auto()
    """As STARTS, but the eye crept here, so it has no saccade to settle from."""
    MOVES = auto()
    """It is part of no fixation."""
