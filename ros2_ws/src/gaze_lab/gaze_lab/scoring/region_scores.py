"""Scores a region by whether it contains the target and little else. No model is needed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaze_core.records import Box
from gaze_core.scoring.ground_truth import Polygon, polygon_mask

MIN_COVERAGE = 0.5
MAX_SIDE_RATIO = 2.0
_MASK_SIDE = 128


@dataclass(frozen=True, slots=True)
class RegionScore:
    """How well regions fit their targets. With several targets, each field is the worst case."""

    held: float
    """Coverage: the share of the target's area that is inside the region."""
    side_ratio: float
    """The square root of the region's area, over the longer side of the target's bounding box."""
    hit: bool
    """Whether `held` is at least `MIN_COVERAGE` and `side_ratio` at most `MAX_SIDE_RATIO`."""


def region_score(regions: Sequence[Box], objects: Sequence[Sequence[Polygon]]) -> RegionScore:
    """Score each target object, given as polygons in frame pixels, against its best region."""
    best = [
        max(
            (_score_box(box, outlines) for box in regions),
            key=lambda score: (score.hit, score.held),
        )
        for outlines in objects
    ]
    return RegionScore(
        min(score.held for score in best),
        max(score.side_ratio for score in best),
        all(score.hit for score in best),
    )


def _score_box(box: Box, outlines: Sequence[Polygon]) -> RegionScore:
    corners = np.vstack(outlines)
    origin, length = corners.min(0), max(float(np.ptp(corners, axis=0).max()), 1.0)
    mask = polygon_mask(
        ((outline - origin) * _MASK_SIDE / length for outline in outlines),
        _MASK_SIDE + 1,
        _MASK_SIDE + 1,
    )
    x0, y0, x1, y1 = (
        ((np.reshape(box, (2, 2)) - origin) * _MASK_SIDE / length).ravel().clip(0).round()
    )
    coverage = float(mask[int(y0) : int(y1) + 1, int(x0) : int(x1) + 1].sum() / mask.sum())
    coverage *= bool(x1 > 0 and y1 > 0)
    side_ratio = float(np.sqrt((box.x1 - box.x0) * (box.y1 - box.y0))) / length
    return RegionScore(
        coverage, side_ratio, coverage >= MIN_COVERAGE and side_ratio <= MAX_SIDE_RATIO
    )
