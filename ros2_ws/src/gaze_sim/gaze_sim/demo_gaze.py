"""The built-in scene's wearer, whose looks are scripted so that each answer is known."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gaze_sim.wearer.gaze_interpolation import path_through

_FIXATION_S = (0.25, 0.6)
_SACCADE_S = 0.04
_BLINK_S = 0.12
_JITTER_PX = 1.0
_SWAY_HZ = np.array([0.13, 0.21])


@dataclass(frozen=True, slots=True)
class GazeDwell:
    """Until `until_s`, fixations scatter by `spread_px` around a place."""

    until_s: float
    x_px: float
    y_px: float
    spread_px: float


def gaze_path(
    looks: Sequence[GazeDwell], times_s: NDArray[np.float64], seed: int
) -> NDArray[np.float64]:
    """Gaze at each time, with a blink (NaN) as the eyes leave each place."""
    chance = np.random.default_rng(seed)
    rests, now_s = [], 0.0
    for look in looks:
        while now_s < look.until_s:
            place = chance.normal((look.x_px, look.y_px), look.spread_px)
            end_s = min(now_s + chance.uniform(*_FIXATION_S), look.until_s)
            rests.append((now_s, end_s, *place))
            now_s = end_s + _SACCADE_S
    table = np.array(rests)
    path = path_through(table[:, 0], table[:, 1], table[:, 2:], times_s)
    path += chance.normal(0, _JITTER_PX, path.shape)
    for look in looks[:-1]:
        path[(times_s >= look.until_s - _BLINK_S) & (times_s < look.until_s)] = np.nan
    return path


def head_offsets(times_s: NDArray[np.float64], sway_px: float) -> NDArray[np.float64]:
    """How far a gently swaying head has moved the camera, between 0 and twice `sway_px`."""
    return np.asarray(sway_px * (1 + np.sin(2 * np.pi * times_s[:, None] * _SWAY_HZ)))
