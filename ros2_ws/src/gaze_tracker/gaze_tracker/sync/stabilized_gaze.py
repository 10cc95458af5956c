"""A question's gaze with the head's turns taken out, so that it can be put on any frame."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaze_core.camera import Camera
from gaze_core.records import Fixation, GazeSample
from gaze_tracker.fixations import detect_fixations
from gaze_tracker.settings import FixationSettings
from gaze_tracker.sync.head_motion import HeadMotion, Rays


@dataclass(frozen=True, slots=True, eq=False)
class SceneFixation:
    """A fixation as a direction in the scene."""

    start_ns: int
    end_ns: int
    ray: Rays

    @property
    def middle_ns(self) -> int:
        return (self.start_ns + self.end_ns) // 2


def on_frame(x: float, y: float) -> bool:
    """A point on the very edge may come back from its ray a hair outside."""
    return -1e-6 <= x <= 1 + 1e-6 and -1e-6 <= y <= 1 + 1e-6


class StabilizedGaze:
    def __init__(self, gaze: Sequence[GazeSample], camera: Camera, head: HeadMotion) -> None:
        self._gaze, self._camera, self._head = tuple(gaze), camera, head
        self._seen = [sample for sample in gaze if sample.in_frame]
        self._stamps_ns = np.array([sample.stamp_ns for sample in self._seen], np.int64)
        self._rays = np.zeros((0, 3))
        if self._seen:
            rays = camera.rays([(sample.x, sample.y) for sample in self._seen])
            self._rays = head.to_scene(rays, self._stamps_ns)

    def fixations(self, settings: FixationSettings) -> list[SceneFixation]:
        """Eyes that hold a thing while the head turns are fixating, though they move."""
        found = detect_fixations(self._gaze, self._camera, settings, self._rays)
        return [self._look(each.start_ns, each.end_ns) for each in found]

    def samples(self) -> list[SceneFixation]:
        """Each sample as a look, for gaze that is too sparse or unsteady to hold a fixation."""
        return [
            SceneFixation(s.stamp_ns, s.stamp_ns, r)
            for s, r in zip(self._seen, self._rays, strict=True)
        ]

    def places(self, rays: Sequence[Rays] | Rays, stamp_ns: int) -> list[tuple[float, float]]:
        """Where scene directions lie in the frame of that moment; NaN far outside it."""
        if not len(rays):
            return []
        places = self._camera.project(self._head.to_camera(np.array(rays), stamp_ns))
        return [(x, y) for x, y in places.tolist()]

    def gaze_on(self, stamp_ns: int) -> tuple[GazeSample, ...]:
        """All the samples, carried into the frame of that moment."""
        if not self._head.moved:
            return self._gaze
        places = iter(self.places(self._rays, stamp_ns))
        return tuple(
            GazeSample(s.stamp_ns, *next(places), s.valid, s.confidence) if s.in_frame else s
            for s in self._gaze
        )

    def fixations_on(self, looks: Sequence[SceneFixation], stamp_ns: int) -> tuple[Fixation, ...]:
        """The looks that lie within the frame of that moment."""
        places = self.places([look.ray for look in looks], stamp_ns)
        return tuple(
            Fixation(look.start_ns, look.end_ns, x, y)
            for look, (x, y) in zip(looks, places, strict=True)
            if on_frame(x, y)
        )

    def _look(self, start_ns: int, end_ns: int) -> SceneFixation:
        total = self._rays[(self._stamps_ns >= start_ns) & (self._stamps_ns <= end_ns)].sum(0)
        return SceneFixation(start_ns, end_ns, total / np.linalg.norm(total))
