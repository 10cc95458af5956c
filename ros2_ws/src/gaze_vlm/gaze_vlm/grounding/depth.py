"""Recent depth images, which must be registered to the scene camera."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from gaze_core.clock import to_ns
from gaze_core.errors import InputError
from gaze_core.records import Frame

_METRES_PER_UNIT = {"16UC1": ("u2", 0.001), "mono16": ("u2", 0.001), "32FC1": ("f4", 1.0)}
"""Each encoding's NumPy type and scale, as in ROS's REP 118."""
_KEPT_SIDE_PX, _KEPT_IMAGES = 160, 900
_MIN_PERIOD_NS, _MAX_OFFSET_NS = to_ns(0.06), to_ns(0.15)

DepthImage = NDArray[np.float32]
"""Rows × columns of distances along the optical axis, in metres. Unknown ones are 0 or NaN."""


def decode_depth(
    data: bytes, encoding: str, width_px: int, height_px: int, step: int, big_endian: bool
) -> DepthImage:
    """Convert the fields of a `sensor_msgs/Image`, at a reduced size."""
    if encoding not in _METRES_PER_UNIT:
        raise InputError(f"Depth encoding '{encoding}' is not {' or '.join(_METRES_PER_UNIT)}.")
    code, scale = _METRES_PER_UNIT[encoding]
    dtype = np.dtype((">" if big_endian else "<") + code)
    if not (0 < width_px * dtype.itemsize <= step and 0 < height_px * step <= len(data)):
        raise InputError(f"A {width_px}×{height_px} depth image does not fit {len(data)} bytes.")
    values = np.ndarray((height_px, width_px), dtype, data, strides=(step, dtype.itemsize))
    stride = max(1, min(max(width_px, height_px) // _KEPT_SIDE_PX, width_px, height_px))
    return np.asarray(scale * values[stride // 2 :: stride, stride // 2 :: stride], np.float32)


class DepthBuffer:
    """Keeps about the last minute, since a follow-up refers to its parent's frame."""

    def __init__(self) -> None:
        self._images: deque[tuple[int, DepthImage]] = deque(maxlen=_KEPT_IMAGES)

    def add(self, stamp_ns: int, image: DepthImage) -> None:
        if not self._images or abs(stamp_ns - self._images[-1][0]) >= _MIN_PERIOD_NS:
            self._images.append((stamp_ns, image))

    def depth_m(self, frame: Frame, points: NDArray[np.float64]) -> float | None:
        """The median depth at N × 2 points, in fractions of `frame`. None if it is unknown."""
        kept = list(self._images)  # Another thread may add to it.
        nearest = min(kept, key=lambda each: abs(each[0] - frame.stamp_ns), default=None)
        if not nearest or abs(nearest[0] - frame.stamp_ns) > _MAX_OFFSET_NS:
            return None
        image = nearest[1]
        columns, rows = (points.clip(0, 0.9999) * image.shape[::-1]).astype(int).T
        depths = image[rows, columns]
        known = depths[np.isfinite(depths) & (depths > 0)]
        return float(np.median(known)) if len(known) else None
