"""Scripted gaze and head sway for the demo scene, where each question's target must be known."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gaze_sim.wearer.gaze_interpolation import interpolate_fixations

_FIXATION_RANGE_S = (0.25, 0.6)
_SACCADE_S = 0.04
_BLINK_S = 0.12
_JITTER_PX = 1.0
_SWAY_HZ = np.array([0.13, 0.21])


@dataclass(frozen=True, slots=True)
class GazeDwell:
    """A run of fixations until `until_s`, scattered around a point with deviation `spread_px`."""

    until_s: float
    x_px: float
    y_px: float
    spread_px: float


def gaze_path(
    dwells: Sequence[GazeDwell], times_s: NDArray[np.float64], seed: int
) -> NDArray[np.float64]:
    """Return gaze of shape (times, 2), in pixels. A blink (NaN) separates consecutive dwells."""
    rng = np.random.default_rng(seed)
    fixations, now_s = [], 0.0
    for dwell in dwells:
        while now_s < dwell.until_s:
            point_px = rng.normal((dwell.x_px, dwell.y_px), dwell.spread_px)
            end_s = min(now_s + rng.uniform(*_FIXATION_RANGE_S), dwell.until_s)
            fixations.append((now_s, end_s, *point_px))
            now_s = end_s + _SACCADE_S
    table = np.array(fixations)
    gaze_px = interpolate_fixations(table[:, 0], table[:, 1], table[:, 2:], times_s)
    gaze_px += rng.normal(0, _JITTER_PX, gaze_px.shape)
    for dwell in dwells[:-1]:
        gaze_px[(times_s >= dwell.until_s - _BLINK_S) & (times_s < dwell.until_s)] = np.nan
    return gaze_px


def head_offsets(times_s: NDArray[np.float64], sway_px: float) -> NDArray[np.float64]:
    """Return the camera's offset due to head sway, of shape (times, 2), from 0 to 2 × `sway_px`."""
    return np.asarray(sway_px * (1 + np.sin(2 * np.pi * times_s[:, None] * _SWAY_HZ)))
