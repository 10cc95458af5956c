"""From the looks at a thing to a view that fits it: its box, and its surroundings blurred."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from gaze_core import images
from gaze_core.heatmap import grown
from gaze_core.records import Box, Frame, Keyframe, Pixels, Referent
from gaze_vlm.settings import MethodSettings

Mask = NDArray[np.uint8]

_MOST_POINTS = 6
_SEARCHED_DEG = 50.0
_SMALLEST_PIECE = 0.1
_SPREAD_TO_SIDE = 3.0


@dataclass(frozen=True, slots=True, eq=False)
class Subject:
    """What to show. `outline`, if known, is 1 on the thing and covers the whole frame."""

    region: Box
    outline: Mask | None = None


def prepare_fitting(settings: MethodSettings) -> None:
    """Download and load what the method needs, so that the first question does not wait for it."""
    if settings.method == "referent" and settings.fit == "outline":
        from gaze_vlm.models.segmenter import load_segmenter

        load_segmenter(settings.segmenter, settings.segmenter_px)


def fitted(referent: Referent, keyframe: Keyframe, settings: MethodSettings) -> Subject:
    """The thing's outline where one is found, else the spread of the looks at it."""
    frame = keyframe.frame
    outline = None
    if settings.fit == "outline":
        searched_px = round(keyframe.camera.span_px(_SEARCHED_DEG))
        outline = _outline(
            frame, referent.points[:_MOST_POINTS], searched_px, settings.segmenter,
            settings.segmenter_px,
        )  # fmt: skip
    if outline is not None:
        return outlined(outline, keyframe, settings)
    points_px = np.array(referent.points) * (frame.width_px, frame.height_px)
    half_px = points_px.std(0) * _SPREAD_TO_SIDE / 2
    box = Box(*np.r_[points_px.mean(0) - half_px, points_px.mean(0) + half_px].astype(int).tolist())
    return Subject(_with_context(box, keyframe, settings.context, settings.unfitted_view_deg))


def outlined(outline: Mask, keyframe: Keyframe, settings: MethodSettings) -> Subject:
    x, y, width, height = cv2.boundingRect(outline)
    box = Box(x, y, x + width, y + height)
    return Subject(_with_context(box, keyframe, settings.context, settings.min_view_deg), outline)


def with_blurred_surround(view: Pixels, outline: Mask, blur: float) -> Pixels:
    """`outline` covers `view`, at any resolution. A narrow band around the thing stays sharp."""
    height, width = view.shape[:2]
    side_px = max(height, width)
    band = np.ones((side_px // 16 + 1,) * 2, np.uint8)
    kept = cv2.dilate(cv2.resize(outline.astype(np.float32), (width, height)), band)
    kept = cv2.blur(kept, band.shape)
    # Three box filters are all but Gaussian, and cost the same at any width.
    blurred, box = view, (round(2 * blur * side_px) | 1,) * 2
    for _ in range(3):
        blurred = np.asarray(cv2.blur(blurred, box))
    return np.asarray(cv2.blendLinear(view, blurred, kept, 1 - kept))


def _with_context(box: Box, keyframe: Keyframe, context: float, least_deg: float) -> Box:
    least_px = max(1.0, keyframe.camera.span_px(least_deg))
    sides = (box.x1 - box.x0, box.y1 - box.y0)
    width, height = (round(max(side + context * max(sides), least_px)) for side in sides)
    return grown(box, (width, height), (keyframe.frame.width_px, keyframe.frame.height_px))


@lru_cache(8)
def _outline(
    frame: Frame,
    points: tuple[tuple[float, float], ...],
    searched_px: int,
    source: str,
    side_px: int,
) -> Mask | None:
    from gaze_vlm.models.segmenter import load_segmenter, outline_logits

    size = frame.width_px, frame.height_px
    points_px = np.array(points) * size
    around = Box(*np.r_[points_px.min(0), points_px.max(0)].astype(int).tolist())
    x0, y0, x1, y1 = grown(around, (max(1, searched_px),) * 2, size)
    within = ((points_px - (x0, y0)) / (x1 - x0, y1 - y0)).tolist()
    pixels = images.decode(frame.data)[y0:y1, x0:x1]
    logits = outline_logits(load_segmenter(source, side_px), pixels, within)

    inside = (cv2.resize(logits, (x1 - x0, y1 - y0)) > 0).astype(np.uint8)
    count, pieces, statistics, _ = cv2.connectedComponentsWithStats(inside)
    if count < 2:
        return None
    areas = statistics[1:, cv2.CC_STAT_AREA]
    outline = np.zeros(size[::-1], np.uint8)
    outline[y0:y1, x0:x1] = np.r_[False, areas >= _SMALLEST_PIECE * areas.max()][pieces]
    return outline
