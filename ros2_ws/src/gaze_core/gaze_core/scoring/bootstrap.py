"""95% bootstrap intervals. Questions on one photograph or by one person are drawn together."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_DRAWS = 2000


class Estimate(NamedTuple):
    """The bounds are NaN when there is only one group, which says nothing about spread."""

    mean: float
    low: float
    high: float


def bootstrap_mean(values: Sequence[float], groups: Sequence[str]) -> Estimate:
    """The mean of `values`. For a paired interval, pass each question's difference."""
    _, group_of = np.unique(groups, return_inverse=True)
    totals, sizes = np.bincount(group_of, np.array(values, float)), np.bincount(group_of)
    mean = float(totals.sum() / sizes.sum())
    if len(sizes) < 2:
        return Estimate(mean, np.nan, np.nan)
    chance = np.random.default_rng(0)
    draws = (chance.integers(len(sizes), size=len(sizes)) for _ in range(_DRAWS))
    low, high = np.percentile([totals[d].sum() / sizes[d].sum() for d in draws], (2.5, 97.5))
    return Estimate(mean, float(low), float(high))
