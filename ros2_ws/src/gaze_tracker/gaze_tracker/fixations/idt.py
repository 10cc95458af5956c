"""I-DT (Salvucci and Goldberg, 2000): gaze is steady while it stays within a small spread."""

import math
from collections import deque

from gaze_tracker.fixations.samples import Point, Verdict, angle_deg


class DispersionRule:
    """Dispersion is the horizontal range plus the vertical range, in degrees.

    A window of the least duration slides until it is compact, then grows until it is not.
    """

    def __init__(self, threshold_deg: float, least_ns: int) -> None:
        self._threshold_deg = threshold_deg
        self._least_ns = least_ns
        self._candidates: deque[tuple[Point, float, float]] = deque()
        self._corners: list[tuple[float, float]] = []
        self._last_steady: Point | None = None

    def add(self, point: Point) -> list[tuple[Point, Verdict]]:
        x, y, z = point.ray
        place = math.degrees(math.atan2(x, z)), math.degrees(math.asin(y))
        if self._corners:
            if self._holds([*self._corners, place]):
                self._last_steady = point
                return [(point, Verdict.CONTINUES)]
            self._corners = []

        window = self._candidates
        window.append((point, *place))
        judged = []
        while window and point.stamp_ns - window[0][0].stamp_ns >= self._least_ns:
            if self._holds([each[1:] for each in window]):
                first, before, self._last_steady = window.popleft()[0], self._last_steady, point
                crept = before and angle_deg(before, point) < self._threshold_deg
                judged.append((first, Verdict.DRIFTED if crept else Verdict.STARTS))
                judged += [(each[0], Verdict.CONTINUES) for each in window]
                window.clear()
            else:
                judged.append((window.popleft()[0], Verdict.MOVES))
        return judged

    def _holds(self, places: list[tuple[float, float]]) -> bool:
        """Whether the places are compact; if so their bounds become the fixation's."""
        across, down = zip(*places, strict=True)
        low, high = (min(across), min(down)), (max(across), max(down))
        compact: bool = high[0] - low[0] + high[1] - low[1] <= self._threshold_deg
        if compact:
            self._corners = [low, high]
        return compact
