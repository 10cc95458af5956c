"""Means with 95% confidence intervals, by the percentile cluster bootstrap."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_RESAMPLES, _MIN_GROUPS = 2000, 10


class Estimate(NamedTuple):
    """A mean and its 95% interval. The bounds are NaN if there was only one group."""

    mean: float
    low: float
    high: float


def bootstrap_mean(values: Sequence[float], groups: Sequence[str]) -> Estimate:
    """Estimate the mean of `values`, resampling whole groups with a fixed seed.

    `groups` names each value's cluster, such as its photograph or participant, because values in
    one cluster are correlated. For a paired comparison, pass the differences as `values`.
    """
    _, group_indices = np.unique(groups, return_inverse=True)
    totals = np.bincount(group_indices, np.array(values, float))
    sizes = np.bincount(group_indices)
    mean = float(totals.sum() / sizes.sum())
    if len(sizes) < 2:
        return Estimate(mean, np.nan, np.nan)
    rng = np.random.default_rng(0)
    resamples = (rng.integers(len(sizes), size=len(sizes)) for _ in range(_RESAMPLES))
    means = [totals[resample].sum() / sizes[resample].sum() for resample in resamples]
    low, high = np.percentile(means, (2.5, 97.5))
    return Estimate(mean, float(low), float(high))


def few_groups_warning(count: int, noun: str) -> str:
    """A warning to show beside intervals from `count` groups, or "" if none is needed."""
    if not 1 < count < _MIN_GROUPS:
        return ""
    return (
        f"The intervals rest on only {count} {noun}. With fewer than {_MIN_GROUPS} they are too "
        "narrow, so do not report them as 95% intervals."
    )
