"""Continuous gaze from a sequence of fixations."""

import numpy as np
from numpy.typing import NDArray


def interpolate_fixations(
    starts_s: NDArray[np.float64],
    ends_s: NDArray[np.float64],
    points: NDArray[np.float64],
    times_s: NDArray[np.float64],
) -> NDArray[np.float64]:
    """Return gaze of shape (times, 2), given fixation `points` of shape (fixations, 2).

    Gaze is still during each fixation, and moves linearly during the saccades between them.
    """
    knots_s = np.column_stack([starts_s, ends_s]).ravel()
    knot_points = points.repeat(2, axis=0)
    return np.column_stack([np.interp(times_s, knots_s, axis) for axis in knot_points.T])
