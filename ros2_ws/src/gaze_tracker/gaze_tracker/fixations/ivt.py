"""I-VT, fixation identification by a velocity threshold (Salvucci and Goldberg, 2000)."""

from collections import deque

from gaze_core.clock import to_s
from gaze_tracker.fixations.samples import RaySample, SampleLabel, angle_deg

_LOOKAHEAD_SHARE = 0.3
_MAX_INTERVAL_NS = 34_000_000
"""One sample at 30 Hz. A longer gap may hide a saccade, so it allows no further movement."""


class IvtClassifier:
    """Labels samples by angular velocity over a window of `span_ns`.

    The window is a duration and not a number of samples, so noise has the same effect at any
    sampling rate. It reaches only slightly past the sample being labelled, because saccades start
    abruptly and end gradually.
    """

    def __init__(self, threshold_deg_s: float, span_ns: int) -> None:
        self._threshold_deg_s = threshold_deg_s
        self._span_ns = span_ns
        self._window: deque[RaySample] = deque()
        self._unlabelled: deque[RaySample] = deque()

    def add(self, sample: RaySample) -> list[tuple[RaySample, SampleLabel]]:
        """Add a sample, and return the samples that can now be labelled, in order."""
        window = self._window
        window.append(sample)
        while len(window) > 2 and sample.stamp_ns - window[1].stamp_ns >= self._span_ns:
            window.popleft()
        elapsed_ns = min(sample.stamp_ns - window[0].stamp_ns, self._span_ns + _MAX_INTERVAL_NS)
        is_slow = angle_deg(window[0], sample) <= self._threshold_deg_s * to_s(elapsed_ns)

        if len(window) <= 2:  # At a low sampling rate, a saccade falls between two samples.
            labelled = [(earlier, SampleLabel.FIXATION) for earlier in self._unlabelled]
            self._unlabelled.clear()
            return [*labelled, (sample, SampleLabel.FIXATION if is_slow else SampleLabel.ONSET)]

        self._unlabelled.append(sample)
        label = SampleLabel.FIXATION if is_slow else SampleLabel.SACCADE
        until_ns = sample.stamp_ns - round(_LOOKAHEAD_SHARE * self._span_ns)
        labelled = []
        while self._unlabelled and self._unlabelled[0].stamp_ns <= until_ns:
            labelled.append((self._unlabelled.popleft(), label))
        return labelled
