"""Tracks the objects that gaze settles on during a question, each as it was first seen.

The model can encode such an object while the wearer is still speaking. The focus depends only on
the captured frames and gaze, so a query is the same with or without work done ahead.
"""

from dataclasses import dataclass

import numpy as np

from gaze_core.camera import degrees_apart
from gaze_core.clock import to_ns
from gaze_core.records import Frame, Referent, Utterance, Word
from gaze_tracker.sync.head_motion import Rays
from gaze_tracker.sync.referents import FixationCluster

FOCUS_STEP_NS = to_ns(0.25)
_MAX_STEPS = 16
_PLACEHOLDER_QUESTION = "What is this?"


@dataclass(frozen=True, slots=True, eq=False)
class HeldReferent:
    """An object that gaze had settled on by `since_ns`, with the frame chosen for it then."""

    since_ns: int
    cluster: FixationCluster
    frame: Frame
    referent: Referent


class FocusTracker:
    """One question's held referents. `QueryBuilder` updates them at fixed steps from `start_ns`.

    A `tolerance_deg` of 0 switches the tracking off.
    """

    def __init__(self, start_ns: int, tolerance_deg: float) -> None:
        self.start_ns, self._tolerance_deg = start_ns, tolerance_deg
        self.held: list[HeldReferent] = []
        self._steps = 0

    def next_step_ns(self) -> int | None:
        """The stamp of the next update, or None if no more are due."""
        is_active = self._tolerance_deg and self._steps < _MAX_STEPS
        return self.start_ns + self._steps * FOCUS_STEP_NS if is_active else None

    def advance(self) -> None:
        self._steps += 1

    def placeholder_utterance(self, end_ns: int) -> Utterance:
        """The most common question, standing in for speech that is not yet transcribed."""
        word = Word("this", (self.start_ns + end_ns) // 2, end_ns)
        return Utterance(self.start_ns, end_ns, _PLACEHOLDER_QUESTION, (word,))

    def match(self, cluster: FixationCluster, until_ns: int) -> HeldReferent | None:
        """The first referent held by `until_ns` that is the same object as `cluster`."""
        for held in self.held:
            centre, spread_deg = _centre_and_spread(cluster)
            held_centre, held_spread_deg = _centre_and_spread(held.cluster)
            # Fixations spread further over a larger object.
            limit_deg = self._tolerance_deg + min(spread_deg, held_spread_deg)
            if held.since_ns <= until_ns and degrees_apart(centre, held_centre) <= limit_deg:
                return held
        return None


def _centre_and_spread(cluster: FixationCluster) -> tuple[Rays, float]:
    """The weighted mean direction of the fixations, and their RMS distance from it in degrees."""
    rays = np.array([fixation.ray for fixation in cluster.fixations])
    centre = np.average(rays, 0, cluster.weights)
    centre /= np.linalg.norm(centre)
    variance = np.average(degrees_apart(rays, centre) ** 2, weights=cluster.weights)
    return centre, float(np.sqrt(variance))
