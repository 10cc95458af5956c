"""Which of the things near the gaze was meant, and its outline.

The segmenter proposes outlines around each look. The looks then vote, so that those scattered over
one large thing add up, and those on a neighbour do not. Proposals are averaged by their support.
The constants were chosen on the training photographs.
"""

from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from gaze_core.camera import Camera
from gaze_core.heatmap import expand_box
from gaze_core.records import Box, Frame, Referent
from gaze_vlm.views import scene_of

Mask = NDArray[np.uint8]

_SEARCHED_DEG = 50.0
_LOOKS_ALONE, _LOOKS_TOGETHER = 5, 4
_GRID = 72
_SMALLEST_PIECE = 0.1
_GAZE_ERROR_DEG = 2.5
_USUAL_SIDE_DEG = (7.0, 30.0)
_FOR_CONFIDENCE, _AGAINST_AREA, _AGAINST_UNUSUAL_AREA = 0.3, 0.1, 0.3
_TEMPERATURE, _LEAST_SUPPORT = 0.15, 0.3


@lru_cache(8)
def find_outline(
    frame: Frame, camera: Camera, referent: Referent, source: str, side_px: int
) -> Mask | None:
    """A mask of the whole frame that is 1 on the thing, or None if nothing was proposed."""
    from gaze_vlm.grounding.segmenter import load_segmenter, propose

    size = frame.width_px, frame.height_px
    points_px, weights = np.array(referent.points) * size, np.sqrt(referent.weights)
    x, y = np.average(points_px, 0, referent.weights).astype(int).tolist()
    x0, y0, x1, y1 = expand_box(
        Box(x, y, x, y), (max(1, round(camera.span_px(_SEARCHED_DEG))),) * 2, size
    )
    points = ((points_px - (x0, y0)) / (x1 - x0, y1 - y0)).clip(0, 0.999)
    prompts = [points[:_LOOKS_TOGETHER], *points[:_LOOKS_ALONE, None]][len(points) == 1 :]
    pixels = scene_of(frame, 0)[y0:y1, x0:x1]
    logits, confidences = propose(load_segmenter(source, side_px), pixels, prompts)

    cell_deg = np.sqrt((x1 - x0) * (y1 - y0)) / _GRID / camera.span_px(1)
    masks = np.array([_large_pieces(cv2.resize(each, (_GRID, _GRID)) > 0) for each in logits])
    if not (found := masks.any((1, 2))).any():
        return None
    merits = np.array([_merit(mask, points, weights, cell_deg) for mask in masks[found]])
    merits += _FOR_CONFIDENCE * confidences[found]
    support = np.tensordot(np.exp((merits - merits.max()) / _TEMPERATURE), masks[found], 1)
    outline = np.zeros(size[::-1], np.uint8)
    enlarged = cv2.resize(support.astype(np.float32), (x1 - x0, y1 - y0))
    outline[y0:y1, x0:x1] = enlarged >= _LEAST_SUPPORT * enlarged.max()
    return outline


def _merit(
    mask: Mask, points: NDArray[np.float64], weights: NDArray[np.float64], cell_deg: float
) -> float:
    """The share of the looks that are on it. A larger outline catches more of them by chance."""
    columns, rows = (points * _GRID).astype(int).T
    outside_deg = cv2.distanceTransform(1 - mask, cv2.DIST_L2, 3)[rows, columns] * cell_deg
    share = np.average(np.exp(-0.5 * (outside_deg / _GAZE_ERROR_DEG) ** 2), weights=weights)
    log_area = np.log(mask.sum() * cell_deg**2)
    unusual = abs(log_area - np.clip(log_area, *2 * np.log(_USUAL_SIDE_DEG)))
    return float(share - _AGAINST_AREA * log_area - _AGAINST_UNUSUAL_AREA * unusual)


def _large_pieces(mask: NDArray[np.bool_]) -> Mask:
    _, pieces, statistics, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    areas = statistics[1:, cv2.CC_STAT_AREA]
    return np.asarray(np.r_[0, areas >= _SMALLEST_PIECE * areas.max(initial=0)][pieces], np.uint8)
