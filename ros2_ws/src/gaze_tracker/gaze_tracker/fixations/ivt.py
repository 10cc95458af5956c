"""I-VT (Salvucci and Goldberg, 2000): gaze is steady while it moves slower than a threshold."""

from collections import deque

from gaze_core.clock import to_s
from gaze_tracker.fixations.samples import Point, Verdict, angle_deg

_LOOK_AHEAD = 0.3
_LONGEST_STEP_NS = 34_000_000
"""One sample at 30 Hz. Across a longer gap the eye may have jumped, so it earns no more travel."""


class VelocityRule:
    """Speed is taken across a span of time, not of samples, so jitter counts alike at any rate.

    A sample is judged by a span that reaches only a little past it, since saccades start
    abruptly and die away slowly.
    """

    def __init__(self, threshold_deg_s: float, span_ns: int) -> None:
        self._threshold_deg_s = threshold_deg_s
        self._span_ns = span_ns
        self._recent: deque[Point] = deque()
        self._unjudged: deque[Point] = deque()

    def add(self, point: Point) -> list[tuple[Point, Verdict]]:
        recent = self._recent
        recent.append(point)
        while len(recent) > 2 and point.stamp_ns - recent[1].stamp_ns >= self._span_ns:
            recent.popleft()
        elapsed_ns = point.stamp_ns - recent[0].stamp_ns
        travel_deg = self._threshold_deg_s * to_s(min(elapsed_ns, self._span_ns + _LONGEST_STEP_NS))
        steady = angle_deg(recent[0], point) <= travel_deg

        if len(recent) <= 2:  # The span is one step, and a fast step lies between two samples.
            judged = [(each, Verdict.CONTINUES) for each in self._unjudged]
            self._unjudged.clear()
            return [*judged, (point, Verdict.CONTINUES if steady else Verdict.STARTS)]

        self._unjudged.append(point)
        judged = []
        while self._unjudged and self._unjudged[0].stamp_ns <= point.stamp_ns - round(
            _LOOK_AHEAD * self._span_ns
        ):
            judged.append(
                (self._unjudged.popleft(), Verdict.CONTINUES if steady else Verdict.MOVES)
            )
        return judged
