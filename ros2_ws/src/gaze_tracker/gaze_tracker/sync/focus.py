"""The things that gaze has settled on since a question began, each held as it was first seen.

A model can encode a held thing while the wearer still talks. What is held depends only on the
captured frames and gaze, so a query is the same whether or not anything was worked out ahead.
"""

from dataclasses import dataclass

import numpy as np

from gaze_core.camera import degrees_apart
from gaze_core.clock import to_ns
from gaze_core.records import Frame, Referent, Utterance, Word
from gaze_tracker.sync.head_motion import Rays
from gaze_tracker.sync.referents import Cluster

MOMENT_NS = to_ns(0.25)
_MOST_MOMENTS = 16
_LIKELIEST_QUESTION = "What is this?"


@dataclass(frozen=True, slots=True, eq=False)
class Held:
    since_ns: int
    cluster: Cluster
    frame: Frame
    referent: Referent


class Focus:
    """It is looked at again at fixed moments, counted from the start of the speech."""

    def __init__(self, start_ns: int, within_deg: float) -> None:
        self.start_ns, self._within_deg = start_ns, within_deg
        self.held: list[Held] = []
        self._moments = 0

    def due_ns(self) -> int | None:
        """The next moment, if there is one."""
        goes_on = self._within_deg and self._moments < _MOST_MOMENTS
        return self.start_ns + self._moments * MOMENT_NS if goes_on else None

    def pass_moment(self) -> None:
        self._moments += 1

    def stand_in(self, end_ns: int) -> Utterance:
        """For the words so far, which are not known yet."""
        word = Word("this", (self.start_ns + end_ns) // 2, end_ns)
        return Utterance(self.start_ns, end_ns, _LIKELIEST_QUESTION, (word,))

    def same_as(self, cluster: Cluster, until_ns: int) -> Held | None:
        """The first thing held by then that the cluster's looks are also on."""
        for each in self.held:
            (middle, spread_deg), (held_middle, held_deg) = map(_centre, (cluster, each.cluster))
            # Looks roam further over a larger thing.
            within_deg = self._within_deg + min(spread_deg, held_deg)
            if each.since_ns <= until_ns and degrees_apart(middle, held_middle) <= within_deg:
                return each
        return None


def _centre(cluster: Cluster) -> tuple[Rays, float]:
    """The looks' mean direction, and their spread about it."""
    rays = np.array([look.ray for look in cluster.looks])
    middle = np.average(rays, 0, cluster.weights)
    middle /= np.linalg.norm(middle)
    variance = np.average(degrees_apart(rays, middle) ** 2, weights=cluster.weights)
    return middle, float(np.sqrt(variance))
