"""Fixations joined by saccades."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def path_through(starts_s: Array, ends_s: Array, places: Array, times_s: Array) -> Array:
    """Gaze that rests on each place from its start to its end, and travels straight between."""
    when_s, where = np.column_stack([starts_s, ends_s]).ravel(), places.repeat(2, axis=0)
    return np.column_stack([np.interp(times_s, when_s, axis) for axis in where.T])
