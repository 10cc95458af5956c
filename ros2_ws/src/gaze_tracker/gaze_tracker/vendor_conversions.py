"""Vendors' own terms for gaze and lenses, as ours. Recordings and live devices both use these."""

from collections.abc import Mapping
from typing import Any

import msgpack
import numpy as np
from numpy.typing import ArrayLike

from gaze_core.camera import FISHEYE, Camera
from gaze_core.clock import to_ns
from gaze_core.records import GazeSample

NEON_PX, INVISIBLE_PX = (1600, 1200), (1088, 1080)
_CORE_LEAST_CONFIDENCE = 0.6
"""Pupil Labs' own advice, and Pupil Player's default."""
_INVISIBLE_CALIBRATION = np.dtype([("serial", "S5"), ("k", "<f8", (3, 3)), ("d", "<f8", 8)])
_NEON_CALIBRATION = np.dtype([("serial", "S7"), ("k", "<f8", (3, 3)), ("d", "<f8", 8)])


def gaze_at(
    stamp_ns: int, x: float, y: float, valid: bool = True, confidence: float = 1.0
) -> GazeSample:
    """A place that is not a number makes the sample invalid."""
    if not np.isfinite(x + y):
        return GazeSample(stamp_ns, 0.0, 0.0, False, confidence)
    return GazeSample(stamp_ns, float(x), float(y), bool(valid), confidence)


def core_gaze(stamp_ns: int, x: float, y: float, confidence: float) -> GazeSample:
    """Pupil Core counts from the bottom left."""
    return gaze_at(stamp_ns, x, 1 - y, confidence >= _CORE_LEAST_CONFIDENCE, float(confidence))


def core_datum(packed: bytes) -> GazeSample:
    """As Pupil Capture both saves and sends it."""
    datum = msgpack.unpackb(packed, strict_map_key=False)
    x, y = datum["norm_pos"]
    return core_gaze(to_ns(datum["timestamp"]), x, y, datum["confidence"])


def tobii3_gaze(stamp_ns: int, data: Mapping[str, Any]) -> GazeSample:
    """Glasses 3 send an empty sample when they have lost the eyes."""
    x, y = data.get("gaze2d", (np.nan, np.nan))
    return gaze_at(stamp_ns, x, y)


def opencv_camera(
    size_px: tuple[int, int], matrix: ArrayLike, distortion: ArrayLike, fisheye: bool = False
) -> Camera:
    (fx, _, cx), (_, fy, cy), _ = np.reshape(matrix, (3, 3)).astype(float).tolist()
    terms = tuple(np.ravel(distortion).astype(float).tolist())
    model = FISHEYE if fisheye else "rational_polynomial" if len(terms) > 5 else "plumb_bob"
    camera = Camera(*size_px, fx, fy, cx, cy, terms, model)
    if len(terms) not in (4, 5, 8, 12, 14) or not camera.is_calibrated:
        raise ValueError("its calibration is not that of any lens")
    return camera


def pupil_camera(calibration: bytes, size_px: tuple[int, int]) -> Camera:
    """Of a `calibration.bin`, whose start differs between Invisible and Neon."""
    layout = _INVISIBLE_CALIBRATION if size_px == INVISIBLE_PX else _NEON_CALIBRATION
    (fields,) = np.frombuffer(calibration, layout, 1)
    return opencv_camera(size_px, fields["k"], fields["d"])


def tobii3_camera(calibration: Mapping[str, Any]) -> Camera:
    (fx, fy), (cx, cy) = calibration["focal-length"], calibration["principal-point"]
    k1, k2, k3 = calibration["radial-distortion"]
    distortion = [k1, k2, *calibration["tangential-distortion"], k3]
    width, height = map(int, calibration["resolution"])
    return opencv_camera((width, height), [fx, 0, cx, 0, fy, cy, 0, 0, 1], distortion)
