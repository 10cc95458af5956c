"""Converts other ROS drivers' gaze messages: image points, 3D points, directions and poses."""

from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from gaze_core import topics
from gaze_core.camera import Camera
from gaze_core.errors import InputError
from gaze_core.messages import from_messages
from gaze_core.records import GazeSample
from gaze_tracker.recordings.settings import ExternalGazeSettings
from gaze_tracker.vendor_conversions import checked_gaze

GAZE_TYPES = (
    topics.GAZE.type,
    *(f"geometry_msgs/msg/{name}Stamped" for name in ("Point", "Vector3", "Pose")),
)
# Each convention's right, down and forward directions, which form the rotation to optical axes.
_AXES = {
    "optical": [(1, 0, 0), (0, 1, 0), (0, 0, 1)],
    "ros": [(0, -1, 0), (0, 0, -1), (1, 0, 0)],
    "unity": [(1, 0, 0), (0, -1, 0), (0, 0, 1)],
    "openxr": [(1, 0, 0), (0, -1, 0), (0, 0, -1)],
}


class GazeConverter:
    """Converts other drivers' gaze messages into gaze samples."""

    def __init__(self, settings: ExternalGazeSettings) -> None:
        self._settings = settings

    def sample(self, message: Any, camera: Camera | None) -> GazeSample:
        """Convert a message of one of `GAZE_TYPES`.

        Raise `InputError`, naming the flag, if a needed setting or the calibration is missing.
        """
        if hasattr(message, "valid"):
            return from_messages.gaze_sample(message)
        x, y = self._image_point(message, camera)
        return checked_gaze(from_messages.stamp_ns(message.header.stamp), x, y)

    def _image_point(self, message: Any, camera: Camera | None) -> Any:
        unit = self._settings.gaze_point if hasattr(message, "point") else "metres"
        if unit == "auto":
            raise InputError("Gaze is a PointStamped. Give --gaze-point px|fraction|metres.")
        if unit == "fraction":
            return message.point.x, message.point.y
        if not camera or not (camera.width_px if unit == "px" else camera.is_calibrated):
            raise InputError("This gaze needs the scene's camera_info. Give --camera-info-topic.")
        if unit == "px":
            return message.point.x / camera.width_px, message.point.y / camera.height_px
        if self._settings.gaze_axes == "auto":
            raise InputError(f"Gaze is in 3D. Give --gaze-axes {'|'.join(_AXES)}.")
        axes = np.array(_AXES[self._settings.gaze_axes], float)
        target = axes @ self._target(message, forward=axes[2])
        if not 0 < (length := np.linalg.norm(target)) < np.inf:
            return np.nan, np.nan
        return camera.project(target[None] / length)[0]

    def _target(self, message: Any, forward: Any) -> Any:
        """The 3D gaze target in the message's axes, or zeros if its orientation is invalid."""
        if not hasattr(message, "pose"):
            return _xyz(message.point if hasattr(message, "point") else message.vector)
        quaternion = np.array([*_xyz(message.pose.orientation), message.pose.orientation.w])
        if not 0 < np.linalg.norm(quaternion) < np.inf:
            return np.zeros(3)
        direction = Rotation.from_quat(quaternion).apply(forward)
        return _xyz(message.pose.position) + self._settings.gaze_depth_m * direction


def _xyz(vector: Any) -> Any:
    return np.array([vector.x, vector.y, vector.z], float)
