"""Estimates lost frames from the gaps in their stamps, since ROS 2 images carry no count."""

from collections import deque


class FrameLossEstimator:
    """The camera's period is taken from the shortest quarter of recent gaps: a lower bound."""

    def __init__(self) -> None:
        self._last_ns: int | None = None
        self._gaps_ns: deque[int] = deque(maxlen=100)
        self._lost = 0

    def add(self, stamp_ns: int) -> int:
        """The frames lost so far if some were lost just before this one, and otherwise 0."""
        last_ns, self._last_ns = self._last_ns, stamp_ns
        if last_ns is None or stamp_ns <= last_ns:
            return 0
        self._gaps_ns.append(stamp_ns - last_ns)
        period_ns = sorted(self._gaps_ns)[len(self._gaps_ns) // 4]
        missing = max(0, round(self._gaps_ns[-1] / period_ns) - 1)
        self._lost += missing
        return self._lost if missing else 0
