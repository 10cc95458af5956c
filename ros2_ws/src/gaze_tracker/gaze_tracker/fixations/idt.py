"""I-DT, fixation identification by a dispersion threshold (Salvucci and Goldberg, 2000)."""

import math
from collections import deque

from gaze_tracker.fixations.samples import RaySample, SampleLabel, angle_deg

_Angles = tuple[float, float]
"""Azimuth and elevation, in degrees."""


class IdtClassifier:
    """Labels samples by dispersion: the horizontal range plus the vertical range, in degrees.

    A window of `min_duration_ns` slides until its dispersion is within the threshold, and then
    grows until it exceeds the threshold.
    """

    def __init__(self, threshold_deg: float, min_duration_ns: int) -> None:
        self._threshold_deg = threshold_deg
        self._min_duration_ns = min_duration_ns
        self._window: deque[tuple[RaySample, _Angles]] = deque()
        self._bounds: list[_Angles] = []
        self._last_fixated: RaySample | None = None

    def add(self, sample: RaySample) -> list[tuple[RaySample, SampleLabel]]:
        """Add a sample, and return the samples that can now be labelled, in order."""
        x, y, z = sample.ray
        angles = math.degrees(math.atan2(x, z)), math.degrees(math.asin(y))
        if self._bounds:
            if self._fit_bounds([*self._bounds, angles]):
                self._last_fixated = sample
                return [(sample, SampleLabel.FIXATION)]
            self._bounds = []

        window = self._window
        window.append((sample, angles))
        labelled = []
        while window and sample.stamp_ns - window[0][0].stamp_ns >= self._min_duration_ns:
            if self._fit_bounds([member_angles for _, member_angles in window]):
                first, _ = window.popleft()
                previous, self._last_fixated = self._last_fixated, sample
                drifted = previous and angle_deg(previous, sample) < self._threshold_deg
                labelled.append((first, SampleLabel.DRIFT_ONSET if drifted else SampleLabel.ONSET))
                labelled += [(member, SampleLabel.FIXATION) for member, _ in window]
                window.clear()
            else:
                labelled.append((window.popleft()[0], SampleLabel.SACCADE))
        return labelled

    def _fit_bounds(self, points: list[_Angles]) -> bool:
        """If the points' dispersion is within the threshold, make their bounds the fixation's."""
        azimuths, elevations = zip(*points, strict=True)
        low, high = (min(azimuths), min(elevations)), (max(azimuths), max(elevations))
        fits: bool = high[0] - low[0] + high[1] - low[1] <= self._threshold_deg
        if fits:
            self._bounds = [low, high]
        return fits
