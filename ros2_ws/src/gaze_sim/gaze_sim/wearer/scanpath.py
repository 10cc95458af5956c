"""Where the eyes go in the photograph: fixations on the thing meant, and glances at others."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from gaze_core.camera import Camera, degrees_apart
from gaze_sim.coco import ObjectInstance, Photograph
from gaze_sim.wearer.gaze_interpolation import Array, path_through
from gaze_sim.wearer.settings import WearerSettings
from gaze_sim.wearer.speech_timing import NAMING_QUESTIONS, SPEECH_START_S, Script, spoken

# GLARIFY's study: above 20% throughout a question, and rising sharply to 50% at its end.
_IRRELEVANT_AT_START, _IRRELEVANT_AT_END = 0.22, 0.5
_IRRELEVANT_WHILE_SEARCHING = 0.6
# One glance in five lands so near the thing meant that it would not be counted as irrelevant.
_NEAR_MISSES = 1.25
_COURSE = np.linspace(-2, 1.5, 71)
_LINKED_S = (-0.6, 0.2)
_GLANCES_PERSIST = 0.5
_SAME_THING_AGAIN = 0.7
_FIXATION_LOG_SPREAD = 0.61
_SACCADE_S, _SACCADE_S_PER_DEG = 0.021, 0.0022


def irrelevant_share(times_s: Array, script: Script, settings: WearerSettings) -> Array:
    """The chance that a fixation at each time is not on the thing meant.

    The link with the words makes glances rarer around "this" and commoner elsewhere, so that over
    all the wordings they follow the study's curve, with the link or without.
    """
    course = np.clip(script.course(times_s), 0, 1)
    searching = np.clip(1 - times_s / SPEECH_START_S, 0, 1)
    share = (
        _IRRELEVANT_AT_START
        + course**3 * (_IRRELEVANT_AT_END - _IRRELEVANT_AT_START)
        + searching * (_IRRELEVANT_WHILE_SEARCHING - _IRRELEVANT_AT_START)
    )
    usually_linked = np.interp(script.course(times_s), _COURSE, _usually_linked())
    share *= 1 - settings.word_link * _linked(times_s, script)
    share /= 1 - settings.word_link * usually_linked
    return np.asarray(np.minimum(share * _NEAR_MISSES * settings.glances * settings.noise, 0.95))


def _linked(times_s: Array, script: Script) -> NDArray[np.bool_]:
    since_s = times_s[:, None] - np.array(script.pointing_s)
    return np.asarray(((since_s >= _LINKED_S[0]) & (since_s <= _LINKED_S[1])).any(1))


@cache
def _usually_linked() -> Array:
    """Along a question's course, the share of the naming questions that are then near "this"."""
    chance = np.random.default_rng(0)
    scripts = [spoken(text, 0, chance) for text in NAMING_QUESTIONS * 20]
    linked = [_linked(SPEECH_START_S + _COURSE * (s.end_s - SPEECH_START_S), s) for s in scripts]
    return np.asarray(np.mean(linked, axis=0))


def eye_path(
    photograph: Photograph,
    meant: Sequence[ObjectInstance],
    script: Script,
    times_s: Array,
    camera: Camera,
    settings: WearerSettings,
    chance: np.random.Generator,
) -> Array:
    """Gaze at each time, in fractions of the photograph, which `camera` sees whole."""
    count = int(times_s[-1] / settings.fixation_s * 4) + 4
    lengths_s = settings.fixation_s * chance.lognormal(0, _FIXATION_LOG_SPREAD, count) + _SACCADE_S
    edges_s = np.r_[0, lengths_s.cumsum()] - chance.uniform(0, lengths_s[0])
    middles_s = ((edges_s[:-1] + edges_s[1:]) / 2)[edges_s[:-1] <= times_s[-1]]
    strays = _persistent_draws(len(middles_s), chance) < irrelevant_share(
        middles_s, script, settings
    )

    others = [each for each in photograph.objects if each not in meant]
    appeal = np.sqrt([each.area_px for each in others])
    off_target = np.all([photograph.mask(each) == 0 for each in meant], axis=0)
    spots: dict[ObjectInstance, _Spots] = {}
    places, glanced = [], None
    for middle_s, stray in zip(middles_s, strays, strict=True):
        if stray and others:
            if glanced is None or chance.random() > _SAME_THING_AGAIN:
                glanced = others[chance.choice(len(others), p=appeal / appeal.sum())]
            thing = glanced
        else:
            glanced, thing = None, meant[_whose_turn(middle_s, script, len(meant))]
        if thing not in spots:
            spots[thing] = _Spots(photograph.depth(thing), off_target if glanced else None)
        places.append(spots[thing].draw(chance))

    rays = camera.rays(places)
    jumps_deg = degrees_apart(rays[1:], rays[:-1])
    saccades_s = np.r_[0, _SACCADE_S + _SACCADE_S_PER_DEG * jumps_deg]
    starts_s, ends_s = edges_s[: len(places)], edges_s[1 : len(places) + 1]
    return path_through(
        np.minimum(starts_s + saccades_s, ends_s), ends_s, np.array(places), times_s
    )


def _persistent_draws(count: int, chance: np.random.Generator) -> Array:
    """Uniform numbers, each like the one before, so that glances come in runs."""
    draws = chance.normal(size=count)
    for i in range(1, count):
        draws[i] = _GLANCES_PERSIST * draws[i - 1] + np.sqrt(1 - _GLANCES_PERSIST**2) * draws[i]
    return np.asarray(ndtr(draws))


def _whose_turn(time_s: float, script: Script, objects: int) -> int:
    if objects == 1:
        return 0
    return int(np.abs(np.array(script.pointing_s) + np.mean(_LINKED_S) - time_s).argmin())


class _Spots:
    """Where fixations on one thing land: anywhere within it, and more often the deeper inside."""

    def __init__(self, depth: NDArray[np.float32], allowed: NDArray[np.bool_] | None) -> None:
        if allowed is not None and (depth * allowed).any():
            depth = depth * allowed
        self._size = depth.shape[::-1]
        self._inside = np.flatnonzero(depth)
        self._total = depth.ravel()[self._inside].cumsum(dtype=np.float64)

    def draw(self, chance: np.random.Generator) -> tuple[float, float]:
        if not len(self._inside):
            return 0.5, 0.5
        at = self._inside[np.searchsorted(self._total, chance.uniform(0, self._total[-1]))]
        row, column = divmod(int(at), self._size[0])
        return (column + 0.5) / self._size[0], (row + 0.5) / self._size[1]
