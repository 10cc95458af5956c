"""Simulated head motion: a delayed fraction of each gaze shift, plus sinusoidal sway."""

from itertools import accumulate

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from gaze_sim.wearer.settings import WearerSettings

_TIME_CONSTANT_S = 0.2
_SWAY_RANGE_HZ = (0.15, 0.9)
_SWAY_SINUSOIDS = 3
_SWAY_GAINS = (1.0, 1.0, 0.5)
"""For yaw, pitch and roll."""


def head_poses(
    gaze_rays: NDArray[np.float64],
    times_s: NDArray[np.float64],
    settings: WearerSettings,
    rng: np.random.Generator,
) -> Rotation:
    """Return the camera-to-scene rotation at each of the evenly spaced `times_s`.

    `gaze_rays` are unit vectors in the scene's coordinates, of shape (times, 3).
    """
    x, y, z = gaze_rays.T
    angles = np.column_stack([np.arctan2(x, z), -np.arcsin(y), np.zeros_like(x)])
    decay = np.exp(-(times_s[1] - times_s[0]) / _TIME_CONSTANT_S)
    for _ in range(2):  # A second-order low-pass filter, so that the head accelerates smoothly.
        angles = np.array(list(accumulate(angles, lambda head, eye: eye + decay * (head - eye))))

    rates_rad_s = 2 * np.pi * rng.uniform(*_SWAY_RANGE_HZ, (_SWAY_SINUSOIDS, 3))
    phases = rng.uniform(0, 2 * np.pi, rates_rad_s.shape)
    # Dividing by the rate gives every sinusoid the same peak speed.
    sinusoids = np.sin(rates_rad_s * times_s[:, None, None] + phases) / rates_rad_s
    unit_sway = sinusoids.sum(1) / np.sqrt(_SWAY_SINUSOIDS)
    sway = np.radians(settings.head_sway_deg_s) * unit_sway * _SWAY_GAINS
    return Rotation.from_euler("YXZ", settings.noise * (settings.head_follow * angles + sway))
