"""Finding the mask of the object under a referent's fixations.

The segmenter proposes masks around the fixations, and each proposal is scored by the fixations that
fall on it. Fixations scattered over one large object therefore add up, and a stray one on a
neighbour does not. The result is a score-weighted vote of the proposals. The constants were tuned
on the training photographs.
"""

from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from gaze_core.camera import Camera
from gaze_core.heatmap import expand_box
from gaze_core.records import Box, Frame, Referent
from gaze_vlm.grounding.objects import Mask
from gaze_vlm.views import crop_frame

_WINDOW_DEG = 50.0
"""Side of the square around the fixations that the segmenter sees."""
_MAX_SINGLE_POINT_PROMPTS = 5
_MAX_POINTS_IN_JOINT_PROMPT = 4
_GRID_CELLS = 72
"""Proposals are scored on a grid with this many cells along each side of the window."""
_MIN_COMPONENT_FRACTION = 0.1
_GAZE_ERROR_DEG = 2.5
_TYPICAL_SIDE_DEG = (7.0, 30.0)
_CONFIDENCE_WEIGHT, _AREA_PENALTY, _ATYPICAL_AREA_PENALTY = 0.3, 0.1, 0.3
_VOTE_TEMPERATURE, _MIN_VOTE_FRACTION = 0.15, 0.3


@lru_cache(8)
def find_mask(
    frame: Frame, camera: Camera, referent: Referent, segmenter: str, segmenter_px: int
) -> Mask | None:
    """Return a read-only mask of the frame's size, or None if every proposal is empty."""
    from gaze_vlm.grounding.segmenter import load_segmenter, propose_masks  # Imports torch.

    frame_size = frame.width_px, frame.height_px
    points_px, weights = np.array(referent.points) * frame_size, np.sqrt(referent.weights)
    x, y = np.average(points_px, 0, referent.weights).astype(int).tolist()
    window_px = max(1, round(camera.span_px(_WINDOW_DEG)))
    x0, y0, x1, y1 = expand_box(Box(x, y, x, y), (window_px, window_px), frame_size)
    points = ((points_px - (x0, y0)) / (x1 - x0, y1 - y0)).clip(0, 0.999)
    prompts = list(points[:_MAX_SINGLE_POINT_PROMPTS, None])
    if len(points) > 1:
        prompts.insert(0, points[:_MAX_POINTS_IN_JOINT_PROMPT])
    window = crop_frame(frame, Box(x0, y0, x1, y1))
    logits, confidences = propose_masks(load_segmenter(segmenter, segmenter_px), window, prompts)

    grid = (_GRID_CELLS, _GRID_CELLS)
    proposals = np.array([_remove_small_components(cv2.resize(one, grid) > 0) for one in logits])
    non_empty = proposals.any((1, 2))
    if not non_empty.any():
        return None
    proposals = proposals[non_empty]
    cell_deg = np.sqrt((x1 - x0) * (y1 - y0)) / _GRID_CELLS / camera.span_px(1)
    scores = np.array([_score(proposal, points, weights, cell_deg) for proposal in proposals])
    scores += _CONFIDENCE_WEIGHT * confidences[non_empty]

    votes = np.tensordot(np.exp((scores - scores.max()) / _VOTE_TEMPERATURE), proposals, 1)
    pixel_votes = cv2.resize(votes.astype(np.float32), (x1 - x0, y1 - y0))
    mask = np.zeros((frame.height_px, frame.width_px), np.uint8)
    mask[y0:y1, x0:x1] = pixel_votes >= _MIN_VOTE_FRACTION * pixel_votes.max()
    mask.flags.writeable = False  # The cache hands the same array to every caller.
    return mask


def _score(
    proposal: Mask, points: NDArray[np.float64], weights: NDArray[np.float64], cell_deg: float
) -> float:
    """The weighted fraction of fixations on a proposal, less penalties for its size.

    Area is penalized because a larger mask catches more fixations by chance.
    """
    columns, rows = (points * _GRID_CELLS).astype(int).T
    distances_deg = cv2.distanceTransform(1 - proposal, cv2.DIST_L2, 3)[rows, columns] * cell_deg
    coverage = np.average(np.exp(-0.5 * (distances_deg / _GAZE_ERROR_DEG) ** 2), weights=weights)
    log_area = np.log(proposal.sum() * cell_deg**2)
    beyond_typical = abs(log_area - np.clip(log_area, *2 * np.log(_TYPICAL_SIDE_DEG)))
    return float(coverage - _AREA_PENALTY * log_area - _ATYPICAL_AREA_PENALTY * beyond_typical)


def _remove_small_components(mask: NDArray[np.bool_]) -> Mask:
    """Drop the connected components that are much smaller than the largest."""
    _, labels, statistics, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    areas = statistics[1:, cv2.CC_STAT_AREA]
    is_large = np.r_[0, areas >= _MIN_COMPONENT_FRACTION * areas.max(initial=0)]
    return np.asarray(is_large[labels], np.uint8)
