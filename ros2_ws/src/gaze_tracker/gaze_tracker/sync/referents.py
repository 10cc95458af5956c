"""Assigns looks to a question's pointing words, and clusters them into one referent a word."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from gaze_core.camera import degrees_apart
from gaze_core.clock import SECOND_NS, to_ns
from gaze_core.nlu import Intent, Mention, Reference, Use
from gaze_core.nlu.pointing import PointingWord, pointing_words
from gaze_core.records import Utterance
from gaze_tracker.settings import ReferentSettings
from gaze_tracker.sync.looks import Look

MAX_LOOKS = 400
"""More are subsampled, since the clustering takes quadratic time."""
_MULTI_WORD_SPAN_S = 0.3
_MULTI_WORD_WEIGHT = 0.98
_PEAK_DEG, _FULLY_APART = 3.0, 4.0
"""A further peak counts for more with its distance, up to this many widths beyond the first."""


@dataclass(frozen=True, slots=True, eq=False)
class LookCluster:
    """The looks on one object, most central first. A `Referent` is this on a keyframe."""

    word: str
    looks: tuple[Look, ...]
    weights: tuple[float, ...]
    share: float


def find_clusters(
    looks: Sequence[Look],
    utterance: Utterance,
    intent: Intent,
    settings: ReferentSettings,
) -> list[LookCluster]:
    """Find the densest cluster for each pointing word. A look belongs to one word at most.

    A question without pointing words gets one cluster, weighted by duration alone. "These two"
    gets two, in the order in which they were looked at.
    """
    if not looks:
        return []
    words = pointing_words(utterance, intent)
    looks = _without_withdrawn(looks[:: math.ceil(len(looks) / MAX_LOOKS)], words, settings)
    rays = np.array([look.last_ray for look in looks])
    distances_deg = degrees_apart(rays[:, None], rays)
    kernel = np.exp(-0.5 * (distances_deg / settings.cluster_deg) ** 2)
    words = [word for word in words if word.mention.use is not Use.WITHDRAWN]
    words = words[: settings.max_referents] or [PointingWord(Mention(), utterance.start_ns, False)]
    if len(words) == 1 and not words[0].mention.word:
        words = [words[0]._replace(timed=False)]
    count = min(intent.object_count, settings.max_referents)
    if count > 1 and len(words) == 1:
        words = [words[0]._replace(timed=False)] * count
        word_weights = np.array([_weights(looks, word, False, settings) for word in words])
        nearest_word = _split_by_position(distances_deg, word_weights[0], count)
    else:
        word_weights = np.array([_weights(looks, w, len(words) > 1, settings) for w in words])
        nearest_word = word_weights.argmax(0)
        if len(words) == 2 and intent.destination:
            order = [0, 1] if words[0].mention.use is Use.THING else [1, 0]
            has_pronoun = intent.reference is Reference.PRONOUN
            groups = _object_and_place(distances_deg, word_weights[order], has_pronoun)
            nearest_word = np.take(order, groups)

    clusters = []
    for index, word in enumerate(words):
        assigned = nearest_word == index
        if not assigned.any():
            continue
        weights = word_weights[index] * assigned / word_weights[index][assigned].sum()
        density = kernel @ weights * assigned
        peak = density.argmax()
        members = np.flatnonzero(assigned & (distances_deg[peak] <= settings.reach_deg))
        members = members[np.argsort(-density[members], kind="stable")]
        clusters.append(
            LookCluster(
                word.mention.word,
                tuple(looks[member] for member in members.tolist()),
                tuple(weights[members].tolist()),
                float(density[peak]),
            )
        )
    return clusters


def _without_withdrawn(
    looks: Sequence[Look], words: Sequence[PointingWord], settings: ReferentSettings
) -> Sequence[Look]:
    """Leave out the looks that belong to the "this" of "what's this, no wait, what's that?"."""
    is_kept = np.array([word.mention.use is not Use.WITHDRAWN for word in words])
    if is_kept.all():
        return looks
    middles_ns = np.array([[look.middle_ns] for look in looks]) + to_ns(settings.word_lead_s)
    nearest_word = abs(middles_ns - [word.start_ns for word in words]).argmin(1)
    return [*compress(looks, is_kept[nearest_word])] or looks[-1:]


def _object_and_place(
    distances_deg: NDArray[np.float64], word_weights: NDArray[np.float64], has_pronoun: bool
) -> NDArray[np.intp]:
    """0 for each look on the object of "put that there", and 1 for each on the place.

    The two words are too close together for timing alone to separate their looks. So position
    separates them, and timing only decides which group is which.
    """
    groups = _split_by_position(distances_deg, word_weights.sum(0), 2)
    if not groups.any():  # "It" need not be looked at, but "that" must be.
        return groups + has_pronoun
    support = np.array([word_weights[:, groups == group].sum(1) for group in (0, 1)])
    return groups if np.linalg.det(support) >= 0 else 1 - groups


def _split_by_position(
    distances_deg: NDArray[np.float64], weights: NDArray[np.float64], count: int
) -> NDArray[np.intp]:
    """Number each look by the nearest of up to `count` peaks, which are in order of time."""
    kernel = np.exp(-0.5 * (distances_deg / _PEAK_DEG) ** 2)
    peaks, scores = list[int](), kernel @ weights
    while len(peaks) < count and scores.any():
        peaks.append(int(scores.argmax()))
        apart = (distances_deg[peaks[-1]] / _PEAK_DEG - 1).clip(0, _FULLY_APART)
        scores = scores * apart
    return np.asarray(distances_deg[sorted(peaks)].argmin(0))


def _weights(
    looks: Sequence[Look],
    word: PointingWord,
    one_of_several: bool,
    settings: ReferentSettings,
) -> NDArray[np.float64]:
    """Each look's duration, scaled by a Gaussian in its distance in time from the word.

    With several pointing words only timing separates their objects, so timing then dominates.
    """
    peak_ns = word.start_ns - to_ns(settings.word_lead_s)
    spans_s = np.array([(f.start_ns - peak_ns, f.end_ns - peak_ns) for f in looks]) / SECOND_NS
    weight, sigma_s = settings.word_weight * word.timed, settings.word_span_s
    if one_of_several:
        weight, sigma_s = _MULTI_WORD_WEIGHT, min(sigma_s, _MULTI_WORD_SPAN_S)
    times_s = np.linspace(spans_s[:, 0], spans_s[:, 1], 5)
    proximity = np.exp(-0.5 * (times_s / sigma_s) ** 2).mean(0)
    durations_s = np.maximum(spans_s[:, 1] - spans_s[:, 0], 0.001)
    return np.asarray(durations_s * (1 - weight + weight * proximity + 1e-9))
