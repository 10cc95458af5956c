"""Which looks were at the thing that each pointing word meant."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gaze_core.camera import degrees_apart
from gaze_core.clock import SECOND_NS, to_ns
from gaze_core.language import Pointing, pointing_words
from gaze_core.records import Utterance
from gaze_tracker.settings import ReferentSettings
from gaze_tracker.sync.stabilized_gaze import SceneFixation

_MOST_LOOKS = 400
_SEVERAL_WORDS_SPAN_S = 0.3
_SEVERAL_WORDS_WEIGHT = 0.98


@dataclass(frozen=True, slots=True, eq=False)
class Cluster:
    """The looks at one thing, as in a `Referent`."""

    word: str
    looks: tuple[SceneFixation, ...]
    weights: tuple[float, ...]
    share: float


def find_clusters(
    looks: Sequence[SceneFixation], utterance: Utterance, settings: ReferentSettings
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
    looks: Sequence[SceneFixation], word: Pointing, one_of_several: bool, settings: ReferentSettings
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
