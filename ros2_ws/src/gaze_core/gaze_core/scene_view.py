"""The geometry of scene views: wide squares of a frame, chosen before the object is known."""

import numpy as np

from gaze_core.camera import Camera
from gaze_core.heatmap import expand_box
from gaze_core.homography import Homography, apply_homography
from gaze_core.records import Box, Frame, SceneView

VIEW_DEG = 55.0
"""A scene view's side, unless the frame is smaller. The shipped weights were trained for it."""
_CENTRE_STEPS = 4
"""A view's centre moves in quarters of its side, so that nearby gaze gives the very same view."""


def view_around(frame: Frame, camera: Camera, point: tuple[float, float]) -> SceneView:
    """The scene view for gaze at `point`, in fractions of the frame."""
    size_px = frame.width_px, frame.height_px
    side_px = max(1, min(round(camera.span_px(VIEW_DEG)), *size_px))
    step_px = side_px / _CENTRE_STEPS
    offset_px = np.round((np.array(point) - 0.5) * size_px / step_px) * step_px
    x, y = (np.array(size_px) / 2 + offset_px).astype(int).tolist()
    return SceneView(frame, expand_box(Box(x, y, x, y), (side_px, side_px), size_px))


def keyframe_to_view(view: SceneView) -> Homography:
    """The 3 × 3 homography from the primary keyframe's pixels to fractions of the view."""
    x0, y0, x1, y1 = view.box
    to_fractions = np.linalg.inv(np.array([[x1 - x0, 0, x0], [0, y1 - y0, y0], [0, 0, 1.0]]))
    return np.asarray(to_fractions @ np.reshape(view.from_keyframe, (3, 3)))


def shows_point(view: SceneView, point: tuple[float, float], keyframe: Frame) -> bool:
    """Whether a point, in fractions of the primary keyframe, is on the view."""
    point_px = np.array([point]) * (keyframe.width_px, keyframe.height_px)
    return bool((abs(apply_homography(point_px, keyframe_to_view(view)) - 0.5) <= 0.501).all())
