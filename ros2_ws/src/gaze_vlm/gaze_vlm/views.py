"""Pictures in the shapes and sizes that a model reads."""

import math
from functools import lru_cache

from gaze_core import images
from gaze_core.heatmap import expand_box
from gaze_core.records import Box, Frame, Pixels
from gaze_vlm.preset import Preset

_MAX_ASPECT = 20


@lru_cache(2)
def scene_of(frame: Frame, frame_px: int) -> Pixels:
    """Its pixels, shrunk to a square if `frame_px` is above 0. They are shared: do not write."""
    scene = images.decode(frame.data)
    return images.resize(scene, frame_px, frame_px) if frame_px else scene


@lru_cache(8)
def view_of(frame: Frame, box: Box | None, preset: Preset, frame_px: int = 0) -> Pixels:
    """A part of the frame, or all of it, at the model's size."""
    scene = scene_of(frame, frame_px)
    return sized(cropped(scene, box, frame.width_px, frame.height_px) if box else scene, preset)


def view_size(width_px: int, height_px: int, preset: Preset) -> tuple[int, int]:
    """The size nearest to an image's that the model reads well."""
    side = math.sqrt(width_px * height_px)
    fitted = min(max(side, preset.min_view_px), preset.max_view_px)
    if preset.view_shape == "square":
        return whole_tokens(fitted, preset), whole_tokens(fitted, preset)
    stretch = math.sqrt(min(max(width_px / height_px, 1 / _MAX_ASPECT), _MAX_ASPECT))
    return whole_tokens(fitted * stretch, preset), whole_tokens(fitted / stretch, preset)


def shaped(box: Box, width_px: int, height_px: int, preset: Preset) -> Box:
    """A model that takes only squares gets more of the scene, not a stretched region."""
    if preset.view_shape != "square":
        return box
    side = max(box.x1 - box.x0, box.y1 - box.y0)
    return expand_box(box, (side, side), (width_px, height_px))


def cropped(scene: Pixels, box: Box, width_px: int, height_px: int) -> Pixels:
    """The part of `scene`, which may have been shrunk, under a box in frame pixels."""
    rows, columns = scene.shape[:2]
    return scene[
        box.y0 * rows // height_px : math.ceil(box.y1 * rows / height_px),
        box.x0 * columns // width_px : math.ceil(box.x1 * columns / width_px),
    ]


def sized(pixels: Pixels, preset: Preset) -> Pixels:
    return images.resize(pixels, *view_size(pixels.shape[1], pixels.shape[0], preset))


def whole_tokens(side_px: float, preset: Preset) -> int:
    return max(1, round(side_px / preset.token_px)) * preset.token_px
