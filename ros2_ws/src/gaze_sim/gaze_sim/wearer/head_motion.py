"""Where the head points: it follows the eyes part of the way, late, and sways besides."""

from itertools import accumulate

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from gaze_sim.wearer.settings import WearerSettings

_LAG_S = 0.2
_SWAY_HZ = (0.15, 0.9)
_SWAY_WAVES = 3
_SWAY_BY_AXIS = (1.0, 1.0, 0.5)


def head_poses(
    rays: NDArray[np.float64],
    times_s: NDArray[np.float64],
    settings: WearerSettings,
    chance: np.random.Generator,
) -> Rotation:
    """At each of the evenly spaced times, the rotation from the camera's axes to the scene's."""
    x, y, z = rays.T
    angles = np.column_stack([np.arctan2(x, z), -np.arcsin(y), np.zeros_like(x)])
    kept = np.exp(-(times_s[1] - times_s[0]) / _LAG_S)
    for _ in range(2):  # Twice, so that the head gathers speed smoothly.
        angles = np.array(list(accumulate(angles, lambda head, eye: eye + kept * (head - eye))))

    rates = 2 * np.pi * chance.uniform(*_SWAY_HZ, (_SWAY_WAVES, 3))
    phases = chance.uniform(0, 2 * np.pi, rates.shape)
    waves = (np.sin(rates * times_s[:, None, None] + phases) / rates).sum(1) / np.sqrt(_SWAY_WAVES)
    sway = np.radians(settings.head_sway_deg_s) * waves * _SWAY_BY_AXIS
    return Rotation.from_euler("YXZ", settings.noise * (settings.head_follow * angles + sway))
