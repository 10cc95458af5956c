"""The scene camera: between places in the image and directions in space."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

FISHEYE = "equidistant"
_UNTIL_CONVERGED = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 1e-6)


@dataclass(frozen=True, slots=True)
class Camera:
    """Intrinsics as in `sensor_msgs/CameraInfo`, where a focal length of 0 means uncalibrated."""

    width_px: int
    height_px: int
    fx_px: float = 0.0
    fy_px: float = 0.0
    cx_px: float = 0.0
    cy_px: float = 0.0
    distortion: tuple[float, ...] = ()
    distortion_model: str = "plumb_bob"

    @property
    def matrix(self) -> NDArray[np.float64]:
        return np.array([[self.fx_px, 0, self.cx_px], [0, self.fy_px, self.cy_px], [0, 0, 1]])

    def or_assumed(self, fov_deg: float) -> "Camera":
        """This camera if calibrated; else a pinhole that sees `fov_deg` along its longer side."""
        if self.fx_px > 0 and self.fy_px > 0:
            return self
        width, height = self.width_px, self.height_px
        focal = max(width, height) / 2 / math.tan(math.radians(fov_deg) / 2)
        return Camera(width, height, focal, focal, width / 2, height / 2)

    def resized(self, width_px: int, height_px: int) -> "Camera":
        """The same lens with its image scaled to another size."""
        across, down = width_px / self.width_px, height_px / self.height_px
        return replace(
            self,
            width_px=width_px,
            height_px=height_px,
            fx_px=self.fx_px * across,
            fy_px=self.fy_px * down,
            cx_px=self.cx_px * across,
            cy_px=self.cy_px * down,
        )

    def rays(self, points: ArrayLike) -> NDArray[np.float64]:
        """Undistorted unit rays (x right, y down, z ahead) through normalised image points."""
        pixels = np.reshape(points, (-1, 1, 2)) * [float(self.width_px), float(self.height_px)]
        if not any(self.distortion):
            plane = (pixels - [self.cx_px, self.cy_px]) / [self.fx_px, self.fy_px]
        elif self.distortion_model == FISHEYE:
            plane = cv2.fisheye.undistortPoints(pixels, self.matrix, np.array(self.distortion[:4]))
        else:
            plane = _undistort(
                pixels, self.matrix, np.array(self.distortion), R=None, P=None,
                criteria=_UNTIL_CONVERGED,
            )  # fmt: skip
        rays = np.ones((len(pixels), 3))
        rays[:, :2] = plane.reshape(-1, 2)
        unit: NDArray[np.float64] = rays / np.linalg.norm(rays, axis=1, keepdims=True)
        return unit

    def span_px(self, angle_deg: float) -> float:
        """How many pixels an angle covers at the centre of the image."""
        return 2 * self.fx_px * math.tan(math.radians(angle_deg) / 2)


# OpenCV 5 merged the two functions. The default five iterations fall short on wide lenses.
_undistort = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)
