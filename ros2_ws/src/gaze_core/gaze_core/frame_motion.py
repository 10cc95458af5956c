"""Motion between two scene frames, and a frame's blur, from the images alone."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from gaze_core.camera import Camera
from gaze_core.images import to_8_bits
from gaze_core.records import Frame

Rays = NDArray[np.float64]
"""Unit direction vectors, of shape (3,) or (n, 3)."""

_MIN_WORKING_SIDE_PX = 320
_REDUCED_DECODE_FLAGS = {
    8: cv2.IMREAD_REDUCED_GRAYSCALE_8,
    4: cv2.IMREAD_REDUCED_GRAYSCALE_4,
    2: cv2.IMREAD_REDUCED_GRAYSCALE_2,
}
_MAX_CORNERS, _MIN_CORNERS = 80, 8
_RANSAC_HYPOTHESES = 24
_INLIER_RAD = np.radians(0.3)
_CACHED_FRAMES = 128
_FOLLOW_WINDOW_PX, _MIN_EIGENVALUE = 21, 1e-3
_GREY_NOISE, _MAX_RELATIVE_ERROR = 4.0, 0.5
"""A followed window may differ by the noise, plus this share of its own contrast."""


@lru_cache(_CACHED_FRAMES)
def rotation_between(earlier: Frame, later: Frame, camera: Camera) -> NDArray[np.float64]:
    """The 3×3 rotation from the later frame's rays to the earlier frame's.

    Corners are tracked by Lucas-Kanade optical flow. RANSAC rejects those on moving objects, such
    as a hand. The result is the identity if too few corners agree.
    """
    if earlier.data == later.data:
        return np.eye(3)
    before, after = _decode_grey(earlier), _decode_grey(later)
    if before.shape != after.shape or min(before.shape) < 16:
        return np.eye(3)
    corners = cv2.goodFeaturesToTrack(before, _MAX_CORNERS, 0.005, min(before.shape) / 16)
    if corners is None:
        return np.eye(3)
    moved_corners, status, _ = cv2.calcOpticalFlowPyrLK(
        before, after, corners, corners.copy(), winSize=(15, 15), maxLevel=4
    )
    tracked = status.ravel() > 0
    if tracked.sum() < _MIN_CORNERS:
        return np.eye(3)
    old, new = (
        camera.rays((points_px[tracked] + 0.5) / before.shape[::-1])
        for points_px in (corners, moved_corners)
    )
    triples = np.random.default_rng(0).integers(len(old), size=(_RANSAC_HYPOTHESES, 3))
    hypotheses = _kabsch(new[triples], old[triples])
    is_inlier = np.linalg.norm(new @ hypotheses.swapaxes(1, 2) - old, axis=2) < _INLIER_RAD
    inliers = is_inlier[is_inlier.sum(1).argmax()]
    return _kabsch(new[inliers], old[inliers]) if inliers.sum() >= _MIN_CORNERS else np.eye(3)


def follow_points(
    source: Frame, target: Frame, points: NDArray[np.float64], expected: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Find what `source` shows at each point on `target`, by optical flow from `expected`.

    All are points × (x, y), in fractions. A point that cannot be followed gives NaN.
    """
    before, after = _decode_grey(source), _decode_grey(target)
    if before.shape != after.shape or min(before.shape) < _FOLLOW_WINDOW_PX:
        return np.full_like(points, np.nan)
    size_px, window_px = before.shape[::-1], (_FOLLOW_WINDOW_PX, _FOLLOW_WINDOW_PX)
    start_px, guess_px = ((each * size_px - 0.5).astype(np.float32) for each in (points, expected))
    moved_px, status, errors = cv2.calcOpticalFlowPyrLK(
        before, after, start_px, guess_px, winSize=window_px, maxLevel=2,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW, minEigThreshold=_MIN_EIGENVALUE,
    )  # fmt: skip
    windows = [cv2.getRectSubPix(before, window_px, each).ravel() for each in start_px.tolist()]
    contrasts = np.std(windows, 1, keepdims=True)
    is_found = (status > 0) & (errors < _GREY_NOISE + _MAX_RELATIVE_ERROR * contrasts)
    return np.where(is_found, (moved_px + 0.5) / size_px, np.nan)


@lru_cache(_CACHED_FRAMES // 4)
def sharpness(frame: Frame) -> float:
    """The standard deviation of the Laplacian. Compare it only between frames of one scene."""
    return float(cv2.meanStdDev(cv2.Laplacian(_decode_grey(frame), cv2.CV_16S))[1][0, 0])


@lru_cache(_CACHED_FRAMES)
def _decode_grey(frame: Frame) -> NDArray[np.uint8]:
    """Decode at a reduced size, which is faster for JPEG. A corrupt frame gives one black pixel."""
    short_px, side_px = sorted((frame.width_px, frame.height_px))
    usable_flags = (
        flag
        for factor, flag in _REDUCED_DECODE_FLAGS.items()
        if side_px // factor >= _MIN_WORKING_SIDE_PX and factor <= short_px
    )
    flags = next(usable_flags, cv2.IMREAD_GRAYSCALE)
    flags |= cv2.IMREAD_IGNORE_ORIENTATION | cv2.IMREAD_ANYDEPTH
    grey = cv2.imdecode(np.frombuffer(frame.data, np.uint8), flags) if frame.data else None
    if grey is None:
        return np.zeros((1, 1), np.uint8)
    return to_8_bits(grey) if grey.itemsize > 1 else np.asarray(grey, np.uint8)


def _kabsch(source: Rays, target: Rays) -> NDArray[np.float64]:
    """The least-squares rotations (..., 3, 3) from `source` to `target`, both (..., n, 3)."""
    left, _, right = np.linalg.svd(target.swapaxes(-1, -2) @ source)
    left[..., 2] *= np.linalg.det(left @ right)[..., None]
    return np.asarray(left @ right)
