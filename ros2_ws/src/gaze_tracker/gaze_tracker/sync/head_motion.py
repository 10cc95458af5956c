"""How the head turned during a question, measured from the scene frames.

Only rotation is modelled. It moves near and far things alike, so it needs no depth; the parallax of
a step sideways is left in.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.transform import Rotation, Slerp

from gaze_core.camera import Camera
from gaze_core.records import Frame

Rays = NDArray[np.float64]

_WORKING_PX = 320
_REDUCTIONS = {
    8: cv2.IMREAD_REDUCED_GRAYSCALE_8,
    4: cv2.IMREAD_REDUCED_GRAYSCALE_4,
    2: cv2.IMREAD_REDUCED_GRAYSCALE_2,
}
_CORNERS, _LEAST_CORNERS = 80, 8
_GUESSES = 24
_AGREES_RAD = np.radians(0.3)
_REMEMBERED_FRAMES = 128


class HeadMotion:
    """Turns rays between the camera at any moment and the scene, whose axes are the first frame's.

    Before the first frame and after the last, the head counts as still.
    """

    def __init__(self, frames: Sequence[Frame], camera: Camera) -> None:
        poses = [np.eye(3)]
        for earlier, later in pairwise(frames):
            poses.append(poses[-1] @ turn_between(earlier, later, camera))
        self.moved = any((pose != poses[0]).any() for pose in poses)
        if self.moved:
            self._zero_ns = frames[0].stamp_ns
            times = [frame.stamp_ns - self._zero_ns for frame in frames]
            self._poses = Slerp(times, Rotation.from_matrix(poses))

    def to_scene(self, rays: Rays, stamps_ns: ArrayLike) -> Rays:
        return np.asarray(self._at(stamps_ns).apply(rays)) if self.moved else rays

    def to_camera(self, rays: Rays, stamp_ns: int) -> Rays:
        return np.asarray(self._at(stamp_ns).apply(rays, inverse=True)) if self.moved else rays

    def _at(self, stamps_ns: ArrayLike) -> Rotation:
        since_ns = np.asarray(stamps_ns, np.int64) - self._zero_ns
        return self._poses(np.clip(since_ns, 0, self._poses.times[-1]))


@lru_cache(_REMEMBERED_FRAMES)
def turn_between(earlier: Frame, later: Frame, camera: Camera) -> NDArray[np.float64]:
    """The rotation that takes the later frame's rays to the earlier's; none if it cannot be seen.

    Corners are followed by optical flow, and the rotation that most of them agree on is kept, so
    that a hand or a passer-by is outvoted.
    """
    if earlier.data == later.data:
        return np.eye(3)
    before, after = _grey(earlier), _grey(later)
    if before.shape != after.shape or min(before.shape) < 16:
        return np.eye(3)
    corners = cv2.goodFeaturesToTrack(before, _CORNERS, 0.005, min(before.shape) / 16)
    if corners is None:
        return np.eye(3)
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        before, after, corners, corners.copy(), winSize=(15, 15), maxLevel=4
    )
    followed = found.ravel() > 0
    if followed.sum() < _LEAST_CORNERS:
        return np.eye(3)
    old, new = (camera.rays((p[followed] + 0.5) / before.shape[::-1]) for p in (corners, moved))
    pairs = np.random.default_rng(0).integers(len(old), size=(_GUESSES, 3))
    poll = _best_rotation(new[pairs], old[pairs])
    agree = np.linalg.norm(new @ poll.swapaxes(1, 2) - old, axis=2) < _AGREES_RAD
    most = agree[agree.sum(1).argmax()]
    return _best_rotation(new[most], old[most]) if most.sum() >= _LEAST_CORNERS else np.eye(3)


@lru_cache(_REMEMBERED_FRAMES // 4)
def sharpness(frame: Frame) -> float:
    """The spread of the Laplacian. It compares only between frames of one scene."""
    return float(cv2.meanStdDev(cv2.Laplacian(_grey(frame), cv2.CV_16S))[1][0, 0])


@lru_cache(_REMEMBERED_FRAMES)
def _grey(frame: Frame) -> NDArray[np.uint8]:
    """JPEG decodes several times faster at a reduced size. A broken frame gives one black pixel."""
    side_px = max(frame.width_px, frame.height_px)
    fits = (flag for factor, flag in _REDUCTIONS.items() if side_px // factor >= _WORKING_PX)
    flags = next(fits, cv2.IMREAD_GRAYSCALE) | cv2.IMREAD_IGNORE_ORIENTATION
    grey = cv2.imdecode(np.frombuffer(frame.data, np.uint8), flags) if frame.data else None
    return np.zeros((1, 1), np.uint8) if grey is None else np.asarray(grey, np.uint8)


def _best_rotation(source: Rays, target: Rays) -> NDArray[np.float64]:
    """Kabsch's least-squares rotation, for a whole stack of point sets at once."""
    left, _, right = np.linalg.svd(target.swapaxes(-1, -2) @ source)
    left[..., 2] *= np.linalg.det(left @ right)[..., None]
    return np.asarray(left @ right)
