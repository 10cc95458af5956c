"""Converts other ROS drivers' gaze messages: image points, 3D points, directions and poses."""

from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from gaze_core import topics
from gaze_core.camera import Camera
from gaze_core.errors import InputError
from gaze_core.frame_ids import is_drivers_frame
from gaze_core.messages import from_messages
from gaze_core.records import GazeSample
from gaze_core.transforms import NoTransformAtStampError, NoTransformError, Transform, TransformTree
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
    """Converts other drivers' gaze messages into gaze samples.

    Gaze in another frame than the camera's is moved there through `transforms`. `warning` says
    what had to be assumed about the latest message, and is empty if nothing was.
    """

    def __init__(
        self, settings: ExternalGazeSettings, transforms: TransformTree | None = None
    ) -> None:
        self._settings, self._transforms = settings, transforms or TransformTree()
        self.warning = ""

    def sample(self, message: Any, camera: Camera | None) -> GazeSample:
        """Convert a message of one of `GAZE_TYPES`. It is invalid if its transform has a gap.

        Raise `InputError`, naming the flag, if a needed setting or the calibration is missing.
        """
        self.warning = ""
        if not self._is_3d(message) and (frame := _other_frame(message, camera)):
            self.warning = (
                f"Gaze is an image point in the frame '{frame}', which is not the camera's. "
                "It is taken as a point on the scene image."
            )
        if hasattr(message, "valid"):
            return from_messages.gaze_sample(message)
        x, y = self._image_point(message, camera)
        return checked_gaze(from_messages.stamp_ns(message.header.stamp), x, y)

    def needs_transform(self, message: Any, camera: Camera | None) -> bool:
        return self._is_3d(message) and bool(_other_frame(message, camera))

    def transform_of(self, message: Any, camera: Camera) -> Transform:
        """From the message's frame to the camera's, or `NoTransformError`."""
        stamp_ns = from_messages.stamp_ns(message.header.stamp)
        return self._transforms.lookup(camera.frame_id, message.header.frame_id, stamp_ns)

    def _is_3d(self, message: Any) -> bool:
        if hasattr(message, "point"):
            return self._settings.gaze_point == "metres"
        return not hasattr(message, "valid")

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
        target = self._optical_target(message, camera)
        if not 0 < (length := np.linalg.norm(target)) < np.inf:
            return np.nan, np.nan
        return camera.project(target[None] / length)[0]

    def _optical_target(self, message: Any, camera: Camera) -> Any:
        """The 3D gaze target in the camera's optical frame, or zeros if it is unknown."""
        if self.needs_transform(message, camera):
            try:
                transform = self.transform_of(message, camera)
            except NoTransformAtStampError as error:
                self.warning = f"Gaze is left out where tf has a gap. {error}"
                return np.zeros(3)
            except NoTransformError as error:
                if self._settings.gaze_axes == "auto":
                    raise InputError(
                        f"{error} Publish one or, if the gaze starts at the camera, give "
                        f"--gaze-axes {'|'.join(_AXES)}."
                    ) from None
                self.warning = f"{error} Gaze is taken to be in the camera's frame."
            else:
                target = self._target(message)
                is_position = target.any() and not hasattr(message, "vector")
                return transform[:3, :3] @ target + transform[:3, 3] * is_position
        return self._axes() @ self._target(message)

    def _axes(self) -> Any:
        if self._settings.gaze_axes == "auto":
            raise InputError(f"Gaze is in 3D. Give --gaze-axes {'|'.join(_AXES)}.")
        return np.array(_AXES[self._settings.gaze_axes], float)

    def _target(self, message: Any) -> Any:
        """The 3D gaze target in the message's axes, or zeros if its orientation is invalid."""
        if not hasattr(message, "pose"):
            return _xyz(message.point if hasattr(message, "point") else message.vector)
        quaternion = np.array([*_xyz(message.pose.orientation), message.pose.orientation.w])
        if not 0 < np.linalg.norm(quaternion) < np.inf:
            return np.zeros(3)
        direction = Rotation.from_quat(quaternion).apply(self._axes()[2])
        return _xyz(message.pose.position) + self._settings.gaze_depth_m * direction


def _other_frame(message: Any, camera: Camera | None) -> str:
    """The message's frame, if it and the camera's are both named, and differ."""
    frame, camera_frame = message.header.frame_id.lstrip("/"), camera.frame_id if camera else ""
    is_other = camera_frame and is_drivers_frame(frame) and frame != camera_frame.lstrip("/")
    return frame if is_other else ""


def _xyz(vector: Any) -> Any:
    return np.array([vector.x, vector.y, vector.z], float)
