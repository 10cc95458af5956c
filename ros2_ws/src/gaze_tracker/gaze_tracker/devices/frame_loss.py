"""Estimates lost frames from gaps in their stamps, since ROS 2 images have no sequence number."""

from collections import deque


class FrameLossEstimator:
    """Takes the lower quartile of recent intervals as the frame period. Counts are lower bounds."""

    def __init__(self) -> None:
        self._last_ns: int | None = None
        self._intervals_ns: deque[int] = deque(maxlen=100)
        self._total_lost = 0

    def add(self, stamp_ns: int) -> int:
        """Return the total of lost frames if any were lost just before this frame, and else 0."""
        last_ns, self._last_ns = self._last_ns, stamp_ns
        if last_ns is None or stamp_ns <= last_ns:
            return 0
        self._intervals_ns.append(stamp_ns - last_ns)
        period_ns = sorted(self._intervals_ns)[len(self._intervals_ns) // 4]
        lost = max(0, round(self._intervals_ns[-1] / period_ns) - 1)
        self._total_lost += lost
        return self._total_lost if lost else 0
