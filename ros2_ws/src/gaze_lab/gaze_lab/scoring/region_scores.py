"""Scoring a region alone: does it hold the thing meant, and little else? It needs no model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaze_core.records import Box
from gaze_core.scoring.ground_truth import Polygon, polygon_mask

LEAST_HELD = 0.5
MOST_SIDE_RATIO = 2.0
_GRID = 128


@dataclass(frozen=True, slots=True)
class RegionScore:
    """`held` is the share of the thing that is inside. `side_ratio` is the region's side, taken as
    a square of its area, over the thing's length. With several things, each is the worst's."""

    held: float
    side_ratio: float
    hit: bool


def region_score(regions: Sequence[Box], objects: Sequence[Sequence[Polygon]]) -> RegionScore:
    """Each thing is scored by the region that suits it best."""
    best = [
        max((_score(box, thing) for box in regions), key=lambda each: (each.hit, each.held))
        for thing in objects
    ]
    return RegionScore(
        min(each.held for each in best),
        max(each.side_ratio for each in best),
        all(each.hit for each in best),
    )


def _score(box: Box, outlines: Sequence[Polygon]) -> RegionScore:
    corners = np.vstack(outlines)
    origin, length = corners.min(0), max(float(np.ptp(corners, axis=0).max()), 1.0)
    mask = polygon_mask(
        ((each - origin) * _GRID / length for each in outlines), _GRID + 1, _GRID + 1
    )
    x0, y0, x1, y1 = ((np.reshape(box, (2, 2)) - origin) * _GRID / length).ravel().clip(0).round()
    held = float(mask[int(y0) : int(y1) + 1, int(x0) : int(x1) + 1].sum() / mask.sum())
    held *= bool(x1 > 0 and y1 > 0)
    side_ratio = float(np.sqrt((box.x1 - box.x0) * (box.y1 - box.y0))) / length
    return RegionScore(held, side_ratio, held >= LEAST_HELD and side_ratio <= MOST_SIDE_RATIO)
