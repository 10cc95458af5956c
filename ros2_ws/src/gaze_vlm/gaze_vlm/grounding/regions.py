"""From the looks at a thing to a region that fits it."""

import cv2
import numpy as np

from gaze_core.heatmap import expand_box
from gaze_core.records import Box, Keyframe, Referent
from gaze_vlm.grounding.masks import Mask, find_outline
from gaze_vlm.settings import MethodSettings, ModelSettings

_SPREAD_TO_SIDE = 3.0


def prepare_fitting(settings: MethodSettings, model: ModelSettings, warm: bool = False) -> None:
    """Download and load what the method needs, so that the first question does not wait for it."""
    if settings.fits_regions and settings.fit == "outline":
        from gaze_vlm.grounding.segmenter import load_segmenter, propose
        from gaze_vlm.models.hardware import choose_device, choose_dtype

        network = load_segmenter(settings.segmenter, settings.segmenter_px)
        network.to(choose_device(model), choose_dtype(model))
        if warm:
            propose(network, np.zeros((8, 8, 3), np.uint8), [np.zeros((1, 2))])


def fitted(referent: Referent, keyframe: Keyframe, settings: MethodSettings) -> Box:
    """The thing's outline where one is found, else the spread of the looks at it."""
    frame = keyframe.frame
    if settings.fit == "outline":
        outline = find_outline(
            frame, keyframe.camera, referent, settings.segmenter, settings.segmenter_px
        )
        if outline is not None:
            return outlined(outline, keyframe, settings)
    points_px = np.array(referent.points) * (frame.width_px, frame.height_px)
    middle_px = np.average(points_px, 0, referent.weights)
    spread_px = np.sqrt(np.average((points_px - middle_px) ** 2, 0, referent.weights))
    half_px = spread_px * _SPREAD_TO_SIDE / 2
    box = Box(*np.r_[middle_px - half_px, middle_px + half_px].astype(int).tolist())
    return _with_context(box, keyframe, settings.context, settings.unfitted_view_deg)


def at_the_gaze(referent: Referent, keyframe: Keyframe, settings: MethodSettings) -> Box:
    """For reading: print is small, and the outline of whatever it is on would shrink it."""
    x, y = referent.points[0]
    column, row = int(x * keyframe.frame.width_px), int(y * keyframe.frame.height_px)
    box = Box(column, row, column, row)
    return _with_context(box, keyframe, 0, settings.unfitted_view_deg)


def outlined(outline: Mask, keyframe: Keyframe, settings: MethodSettings) -> Box:
    x, y, width, height = cv2.boundingRect(outline)
    box = Box(x, y, x + width, y + height)
    return _with_context(box, keyframe, settings.context, settings.min_view_deg)


def _with_context(box: Box, keyframe: Keyframe, context: float, least_deg: float) -> Box:
    least_px = max(1.0, keyframe.camera.span_px(least_deg))
    sides = (box.x1 - box.x0, box.y1 - box.y0)
    width, height = (round(max(side + context * max(sides), least_px)) for side in sides)
    return expand_box(box, (width, height), (keyframe.frame.width_px, keyframe.frame.height_px))
