"""Decodes depth images."""

import numpy as np
from numpy.typing import NDArray

from gaze_core.errors import InputError

_METRES_PER_UNIT = {"16UC1": ("u2", 0.001), "mono16": ("u2", 0.001), "32FC1": ("f4", 1.0)}
"""Each encoding's NumPy type and scale, as in ROS's REP 118."""
_KEPT_SIDE_PX = 160


def decode_depth(
    data: bytes, encoding: str, width_px: int, height_px: int, step: int, big_endian: bool
) -> NDArray[np.float32]:
    """Convert the fields of a `sensor_msgs/Image` to metres, at a reduced size."""
    if encoding not in _METRES_PER_UNIT:
        raise InputError(f"Depth encoding '{encoding}' is not {' or '.join(_METRES_PER_UNIT)}.")
    code, scale = _METRES_PER_UNIT[encoding]
    dtype = np.dtype((">" if big_endian else "<") + code)
    if not (0 < width_px * dtype.itemsize <= step and 0 < height_px * step <= len(data)):
        raise InputError(f"A {width_px}×{height_px} depth image does not fit {len(data)} bytes.")
    values = np.ndarray((height_px, width_px), dtype, data, strides=(step, dtype.itemsize))
    stride = max(1, min(max(width_px, height_px) // _KEPT_SIDE_PX, width_px, height_px))
    return np.asarray(scale * values[stride // 2 :: stride, stride // 2 :: stride], np.float32)
