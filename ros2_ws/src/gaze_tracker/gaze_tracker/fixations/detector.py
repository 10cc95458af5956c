"""Groups the samples labelled by I-VT or I-DT into fixations, bridging short gaps in the gaze."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gaze_core.camera import Camera
from gaze_core.clock import to_ns
from gaze_core.records import Fixation, GazeSample
from gaze_tracker.fixations.idt import IdtClassifier
from gaze_tracker.fixations.ivt import IvtClassifier
from gaze_tracker.fixations.samples import RaySample, SampleLabel
from gaze_tracker.settings import FixationSettings

_CLOCK_RESET_NS = to_ns(1.0)


class FixationDetector:
    """Detects fixations online.

    Each is reported twice: with `ended=False` when it reaches `min_fixation_s`, and when it ends.
    """

    def __init__(self, camera: Camera, settings: FixationSettings) -> None:
        self._camera = camera
        self._settings = settings
        self._min_duration_ns = to_ns(settings.min_fixation_s)
        self._classifier = self._new_classifier()
        self._last_valid_ns: int | None = None
        self._settled_ns: int | None = None
        self._candidate: _CandidateFixation | None = None

    def add(
        self, samples: Iterable[GazeSample], directions: NDArray[np.float64] | None = None
    ) -> list[Fixation]:
        """Add samples, and return the fixations that began or ended. Late samples are skipped.

        `directions` replaces the camera's rays, for instance to compensate for head rotation. Its
        shape is (n, 3), with one unit ray for each sample that is `in_frame`.
        """
        samples = list(samples)
        if directions is None:
            points = [(sample.x, sample.y) for sample in samples if sample.in_frame]
            directions = self._camera.rays(points) if points else np.zeros((0, 3))
        rays = iter(directions.tolist())
        max_gap_ns = to_ns(self._settings.max_gap_s)
        fixations = []
        for sample in samples:
            ray = next(rays) if sample.in_frame else None
            if self._last_valid_ns is not None:
                gap_ns = sample.stamp_ns - self._last_valid_ns
                if gap_ns > max_gap_ns or gap_ns < -_CLOCK_RESET_NS:
                    fixations += self.flush()
                elif gap_ns <= 0:
                    continue
            if ray:
                self._last_valid_ns = sample.stamp_ns
                ray_sample = RaySample(sample.stamp_ns, sample.x, sample.y, ray)
                for labelled in self._classifier.add(ray_sample):
                    fixations += self._add_labelled(*labelled)
        return fixations

    def flush(self) -> list[Fixation]:
        """End the fixation in progress, as at the end of a recording."""
        self._classifier, self._last_valid_ns = self._new_classifier(), None
        return self._end_candidate()

    def _add_labelled(self, sample: RaySample, label: SampleLabel) -> list[Fixation]:
        fixations = [] if label is SampleLabel.FIXATION else self._end_candidate()
        if label is SampleLabel.SACCADE:
            return fixations
        if self._settled_ns is None:
            settle_ns = 0 if label is SampleLabel.DRIFT_ONSET else to_ns(self._settings.settle_s)
            self._settled_ns = sample.stamp_ns + settle_ns
        if sample.stamp_ns >= self._settled_ns:
            candidate = self._candidate = self._candidate or _CandidateFixation(sample.stamp_ns)
            candidate.add(sample)
            duration_ns = candidate.end_ns - candidate.start_ns
            if not candidate.confirmed and duration_ns >= self._min_duration_ns:
                candidate.confirmed = True
                fixations.append(candidate.fixation(ended=False))
        return fixations

    def _end_candidate(self) -> list[Fixation]:
        candidate, self._candidate, self._settled_ns = self._candidate, None, None
        return [candidate.fixation(ended=True)] if candidate and candidate.confirmed else []

    def _new_classifier(self) -> IvtClassifier | IdtClassifier:
        settings = self._settings
        if settings.detector == "ivt":
            return IvtClassifier(settings.velocity_deg_s, to_ns(settings.velocity_span_s))
        return IdtClassifier(settings.dispersion_deg, self._min_duration_ns)


def detect_fixations(
    samples: Iterable[GazeSample],
    camera: Camera,
    settings: FixationSettings,
    directions: NDArray[np.float64] | None = None,
) -> list[Fixation]:
    """The fixations in a complete stretch of gaze. See `FixationDetector.add` for `directions`."""
    detector = FixationDetector(camera, settings)
    reports = detector.add(samples, directions) + detector.flush()
    return [fixation for fixation in reports if fixation.ended]


@dataclass(slots=True)
class _CandidateFixation:
    """Running sums of consecutive fixation samples. It is `confirmed` once it is long enough."""

    start_ns: int
    end_ns: int = 0
    sample_count: int = 0
    sum_x: float = 0.0
    sum_y: float = 0.0
    confirmed: bool = False

    def add(self, sample: RaySample) -> None:
        self.end_ns = sample.stamp_ns
        self.sample_count += 1
        self.sum_x += sample.x
        self.sum_y += sample.y

    def fixation(self, ended: bool) -> Fixation:
        x, y = self.sum_x / self.sample_count, self.sum_y / self.sample_count
        return Fixation(self.start_ns, self.end_ns, x, y, ended)
