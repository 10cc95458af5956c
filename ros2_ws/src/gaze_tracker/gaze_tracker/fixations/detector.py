"""Gathers the samples that a rule finds steady into fixations, through blinks and gaps."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gaze_core.camera import Camera
from gaze_core.clock import to_ns
from gaze_core.records import Fixation, GazeSample
from gaze_tracker.fixations.idt import DispersionRule
from gaze_tracker.fixations.ivt import VelocityRule
from gaze_tracker.fixations.samples import Point, Verdict
from gaze_tracker.settings import FixationSettings

_CLOCK_RESET_NS = to_ns(1.0)


class FixationDetector:
    """Reports each fixation twice: when it is long enough to count, and when it has ended."""

    def __init__(self, camera: Camera, settings: FixationSettings) -> None:
        self._camera = camera
        self._settings = settings
        self._least_ns = to_ns(settings.min_fixation_s)
        self._rule = self._new_rule()
        self._last_valid_ns: int | None = None
        self._settled_ns: int | None = None
        self._run: _Run | None = None

    def add(
        self, samples: Iterable[GazeSample], directions: NDArray[np.float64] | None = None
    ) -> list[Fixation]:
        """Samples that arrive behind a later one are passed over.

        `directions`, one for each sample in the frame, are judged in place of the camera's rays.
        """
        samples = list(samples)
        if directions is None:
            places = [(sample.x, sample.y) for sample in samples if sample.in_frame]
            directions = self._camera.rays(places) if places else np.zeros((0, 3))
        rays = iter(directions.tolist())
        gap_ns = to_ns(self._settings.max_gap_s)
        found = []
        for sample in samples:
            ray = next(rays) if sample.in_frame else None
            if self._last_valid_ns is not None:
                since_ns = sample.stamp_ns - self._last_valid_ns
                if since_ns > gap_ns or since_ns < -_CLOCK_RESET_NS:
                    found += self.flush()
                elif since_ns <= 0:
                    continue
            if ray:
                self._last_valid_ns = sample.stamp_ns
                for judged in self._rule.add(Point(sample.stamp_ns, sample.x, sample.y, ray)):
                    found += self._gather(*judged)
        return found

    def flush(self) -> list[Fixation]:
        """End the fixation in progress, as at the end of a recording."""
        self._rule, self._last_valid_ns = self._new_rule(), None
        return self._end_run()

    def _gather(self, point: Point, verdict: Verdict) -> list[Fixation]:
        found = [] if verdict is Verdict.CONTINUES else self._end_run()
        if verdict is Verdict.MOVES:
            return found
        if self._settled_ns is None:
            wait_ns = 0 if verdict is Verdict.DRIFTED else to_ns(self._settings.settle_s)
            self._settled_ns = point.stamp_ns + wait_ns
        if point.stamp_ns >= self._settled_ns:
            run = self._run = self._run or _Run(point.stamp_ns)
            run.add(point)
            if not run.counts and run.end_ns - run.start_ns >= self._least_ns:
                run.counts = True
                found.append(run.fixation(ended=False))
        return found

    def _end_run(self) -> list[Fixation]:
        run, self._run, self._settled_ns = self._run, None, None
        return [run.fixation(ended=True)] if run and run.counts else []

    def _new_rule(self) -> VelocityRule | DispersionRule:
        settings = self._settings
        if settings.detector == "ivt":
            return VelocityRule(settings.velocity_deg_s, to_ns(settings.velocity_span_s))
        return DispersionRule(settings.dispersion_deg, self._least_ns)


def detect_fixations(
    samples: Iterable[GazeSample],
    camera: Camera,
    settings: FixationSettings,
    directions: NDArray[np.float64] | None = None,
) -> list[Fixation]:
    """The fixations in a finished stretch of gaze."""
    detector = FixationDetector(camera, settings)
    return [each for each in detector.add(samples, directions) + detector.flush() if each.ended]


@dataclass(slots=True)
class _Run:
    start_ns: int
    end_ns: int = 0
    samples: int = 0
    sum_x: float = 0.0
    sum_y: float = 0.0
    counts: bool = False

    def add(self, point: Point) -> None:
        self.end_ns = point.stamp_ns
        self.samples += 1
        self.sum_x += point.x
        self.sum_y += point.y

    def fixation(self, ended: bool) -> Fixation:
        x, y = self.sum_x / self.samples, self.sum_y / self.samples
        return Fixation(self.start_ns, self.end_ns, x, y, ended)
