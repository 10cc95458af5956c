"""Recent depth images, which must be registered to the scene camera."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from gaze_core.clock import to_ns
from gaze_core.records import Depth, Frame

_KEPT_IMAGES = 900
_MIN_PERIOD_NS, _MAX_OFFSET_NS = to_ns(0.06), to_ns(0.15)


class DepthBuffer:
    """Keeps about the last minute, since a follow-up refers to its parent's frame."""

    def __init__(self) -> None:
        self._images: deque[Depth] = deque(maxlen=_KEPT_IMAGES)

    def add(self, depth: Depth) -> None:
        if not self._images or abs(depth.stamp_ns - self._images[-1].stamp_ns) >= _MIN_PERIOD_NS:
            self._images.append(depth)

    def nearest(self, stamp_ns: int) -> Depth | None:
        """The image for the frame of that stamp, if there is one."""
        kept = list(self._images)  # Another thread may add to it.
        near = (each for each in kept if abs(each.stamp_ns - stamp_ns) <= _MAX_OFFSET_NS)
        return min(near, key=lambda each: abs(each.stamp_ns - stamp_ns), default=None)

    def depth_m(self, frame: Frame, points: NDArray[np.float64]) -> float | None:
        """The median depth at N × 2 points, in fractions of `frame`. None if it is unknown."""
        if not (nearest := self.nearest(frame.stamp_ns)):
            return None
        image = nearest.distances_m
        columns, rows = (points.clip(0, 0.9999) * image.shape[::-1]).astype(int).T
        depths = image[rows, columns]
        known = depths[np.isfinite(depths) & (depths > 0)]
        return float(np.median(known)) if len(known) else None
