"""Which looks were at the thing that each pointing word meant."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gaze_core.camera import degrees_apart
from gaze_core.clock import SECOND_NS, to_ns
from gaze_core.language import Pointing, pointing_words
from gaze_core.records import Utterance
from gaze_core.settings import Settings, setting
from gaze_tracker.steady_gaze import Look

_MOST_LOOKS = 400
_SEVERAL_WORDS_SPAN_S = 0.3
_SEVERAL_WORDS_WEIGHT = 0.98


@dataclass(frozen=True)
class ReferentSettings(Settings):
    """Referents"""

    word_weight: float = setting(
        0.8, 'How far gaze near "this" outweighs other gaze; 0 for not at all.', within=(0, 1)
    )
    word_lead_s: float = setting(
        -0.25,
        "Gaze counts most this long before the word begins; negative for after.",
        within=(-1, 2),
    )
    word_span_s: float = setting(0.4, "Spread in time of that emphasis.", within=(0.05, 5))
    cluster_deg: float = setting(
        8.0, "Looks about this close support one another as the thing meant.", within=(0.5, 180)
    )
    reach_deg: float = setting(
        22.0, "Looks this close to the best one may be on the same thing.", within=(0.5, 180)
    )
    max_referents: int = setting(3, "Most things that one question can point at.", within=(1, 8))
    scattered_share: float = setting(
        0.45, "Gaze is called scattered if a smaller share is near the best look.", within=(0, 1)
    )


@dataclass(frozen=True, slots=True, eq=False)
class Cluster:
    """The looks at one thing, as in a `Referent`."""

    word: str
    looks: tuple[Look, ...]
    weights: tuple[float, ...]
    share: float


def find_clusters(
    looks: Sequence[Look], utterance: Utterance, settings: ReferentSettings
) -> list[Cluster]:
    """The best-supported cluster for each pointing word. No look serves two words."""
    looks = looks[:: 1 + len(looks) // _MOST_LOOKS]
    if not looks:
        return []
    rays = np.array([look.ray for look in looks])
    apart_deg = degrees_apart(rays[:, None], rays)
    closeness = np.exp(-0.5 * (apart_deg / settings.cluster_deg) ** 2)
    words = pointing_words(utterance)[: settings.max_referents]
    words = words or [Pointing("", utterance.start_ns, timed=False)]
    by_word = np.array([_weights(looks, word, len(words) > 1, settings) for word in words])
    nearest_word = by_word.argmax(0)

    clusters = []
    for index, word in enumerate(words):
        own = nearest_word == index
        if own.any():
            weights = by_word[index] * own / by_word[index][own].sum()
            support = closeness @ weights * own
            best = support.argmax()
            members = np.flatnonzero(own & (apart_deg[best] <= settings.reach_deg))
            members = members[np.argsort(-support[members], kind="stable")]
            found = tuple(looks[i] for i in members.tolist()), tuple(weights[members].tolist())
            clusters.append(Cluster(word.text, *found, float(support[best])))
    return clusters


def _weights(
    looks: Sequence[Look], word: Pointing, one_of_several: bool, settings: ReferentSettings
) -> NDArray[np.float64]:
    """Each look's duration, stressed by its nearness in time to the word.

    Only timing tells one word's thing from another's, so with several it counts for nearly all.
    """
    peak_ns = word.start_ns - to_ns(settings.word_lead_s)
    spans_s = np.array([(e.start_ns - peak_ns, e.end_ns - peak_ns) for e in looks]) / SECOND_NS
    weight, span_s = settings.word_weight * word.timed, settings.word_span_s
    if one_of_several:
        weight, span_s = _SEVERAL_WORDS_WEIGHT, min(span_s, _SEVERAL_WORDS_SPAN_S)
    moments_s = np.linspace(spans_s[:, 0], spans_s[:, 1], 5)
    nearness = np.exp(-0.5 * (moments_s / span_s) ** 2).mean(0)
    durations_s = np.maximum(spans_s[:, 1] - spans_s[:, 0], 0.001)
    return np.asarray(durations_s * (1 - weight + weight * nearness + 1e-9))
