"""Simulated scanpaths over a photograph: fixations on the target, and glances at distractors."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from gaze_core.camera import Camera, degrees_apart
from gaze_sim.coco import ObjectInstance, Photograph
from gaze_sim.wearer.gaze_interpolation import interpolate_fixations
from gaze_sim.wearer.settings import WearerSettings
from gaze_sim.wearer.speech_timing import (
    NAMING_QUESTIONS,
    SPEECH_START_S,
    SpeechTiming,
    simulate_speech,
)

# In GLARIFY's study, over 20% of gaze is irrelevant throughout a question, and 50% at its end.
_IRRELEVANT_AT_START, _IRRELEVANT_AT_END = 0.22, 0.5
_IRRELEVANT_WHILE_SEARCHING = 0.6
_NEAR_MISS_FACTOR = 1.25
"""One glance in five lands too near the target to be counted as irrelevant."""
_MAX_GLANCE_PROBABILITY = 0.95
_PROGRESS_GRID = np.linspace(-2, 1.5, 71)
_POINTING_WINDOW_S = (-0.6, 0.2)
"""The time around a pointing word's onset in which gaze is more often on the target."""
_GLANCE_AUTOCORRELATION = 0.5
_SAME_DISTRACTOR_PROBABILITY = 0.7
_FIXATION_LOG_SIGMA = 0.61
_SACCADE_BASE_S, _SACCADE_S_PER_DEG = 0.021, 0.0022
"""The main sequence: a saccade's duration grows linearly with its amplitude."""


def simulate_scanpath(
    photograph: Photograph,
    targets: Sequence[ObjectInstance],
    speech: SpeechTiming,
    times_s: NDArray[np.float64],
    camera: Camera,
    settings: WearerSettings,
    rng: np.random.Generator,
) -> NDArray[np.float64]:
    """Return true gaze of shape (times, 2), in fractions of the photograph.

    `camera` is one whose frame the photograph fills. With several `targets`, the question must
    have one pointing word for each.
    """
    draw_count = int(times_s[-1] / settings.fixation_s * 4) + 4  # Ample to cover the recording.
    durations_s = (
        settings.fixation_s * rng.lognormal(0, _FIXATION_LOG_SIGMA, draw_count) + _SACCADE_BASE_S
    )
    edges_s = np.r_[0, durations_s.cumsum()] - rng.uniform(0, durations_s[0])
    midpoints_s = ((edges_s[:-1] + edges_s[1:]) / 2)[edges_s[:-1] <= times_s[-1]]
    draws = _correlated_uniforms(len(midpoints_s), rng)
    are_glances = draws < _glance_probability(midpoints_s, speech, settings)
    active_targets = [targets[_target_index(t, speech, len(targets))] for t in midpoints_s]
    points = _fixation_points(photograph, targets, active_targets, are_glances, rng)

    rays = camera.rays(points)
    amplitudes_deg = degrees_apart(rays[1:], rays[:-1])
    saccades_s = np.r_[0, _SACCADE_BASE_S + _SACCADE_S_PER_DEG * amplitudes_deg]
    ends_s = edges_s[1 : len(points) + 1]
    starts_s = np.minimum(edges_s[: len(points)] + saccades_s, ends_s)
    return interpolate_fixations(starts_s, ends_s, points, times_s)


def _fixation_points(
    photograph: Photograph,
    targets: Sequence[ObjectInstance],
    active_targets: Sequence[ObjectInstance],
    are_glances: NDArray[np.bool_],
    rng: np.random.Generator,
) -> NDArray[np.float64]:
    """Place each fixation on its target, or on a distractor. Larger distractors attract more."""
    distractors = [instance for instance in photograph.objects if instance not in targets]
    weights = np.sqrt([instance.area_px for instance in distractors])
    off_target = np.all([photograph.mask(target) == 0 for target in targets], axis=0)
    samplers: dict[ObjectInstance, _LandingSampler] = {}
    points, distractor = [], None
    for target, is_glance in zip(active_targets, are_glances, strict=True):
        if not (is_glance and distractors):
            distractor = None
        elif distractor is None or rng.random() > _SAME_DISTRACTOR_PROBABILITY:
            distractor = distractors[rng.choice(len(distractors), p=weights / weights.sum())]
        fixated = distractor or target
        if fixated not in samplers:
            allowed = off_target if distractor else None
            samplers[fixated] = _LandingSampler(photograph.depth(fixated), allowed)
        points.append(samplers[fixated].sample(rng))
    return np.array(points)


def _glance_probability(
    times_s: NDArray[np.float64], speech: SpeechTiming, settings: WearerSettings
) -> NDArray[np.float64]:
    """Return the probability that a fixation at each time is off the target.

    `word_link` makes glances rarer around a pointing word and more common elsewhere. Averaged over
    all wordings, the probability follows GLARIFY's curve whatever `word_link` is.
    """
    progress, lead_s = speech.progress(times_s), settings.eye_voice_s
    searching = np.clip(1 - times_s / SPEECH_START_S, 0, 1)
    probability = (
        _IRRELEVANT_AT_START
        + np.clip(progress, 0, 1) ** 3 * (_IRRELEVANT_AT_END - _IRRELEVANT_AT_START)
        + searching * (_IRRELEVANT_WHILE_SEARCHING - _IRRELEVANT_AT_START)
    )
    mean_in_window = np.interp(progress, _PROGRESS_GRID, _mean_in_pointing_window(lead_s))
    probability *= 1 - settings.word_link * _in_pointing_window(times_s + lead_s, speech)
    probability /= 1 - settings.word_link * mean_in_window
    scaled = probability * _NEAR_MISS_FACTOR * settings.glances * settings.noise
    return np.asarray(np.minimum(scaled, _MAX_GLANCE_PROBABILITY))


def _in_pointing_window(times_s: NDArray[np.float64], speech: SpeechTiming) -> NDArray[np.bool_]:
    since_onset_s = times_s[:, None] - np.array(speech.pointing_onsets_s)
    start_s, end_s = _POINTING_WINDOW_S
    return np.asarray(((since_onset_s >= start_s) & (since_onset_s <= end_s)).any(1))


@cache
def _mean_in_pointing_window(lead_s: float) -> NDArray[np.float64]:
    """Return the fraction of naming questions in a pointing window, along `_PROGRESS_GRID`."""
    rng = np.random.default_rng(0)
    in_window = []
    for text in NAMING_QUESTIONS * 20:
        speech = simulate_speech(text, 0, rng)
        times_s = SPEECH_START_S + _PROGRESS_GRID * (speech.end_s - SPEECH_START_S)
        in_window.append(_in_pointing_window(times_s + lead_s, speech))
    return np.asarray(np.mean(in_window, axis=0))


def _correlated_uniforms(count: int, rng: np.random.Generator) -> NDArray[np.float64]:
    """Return uniform numbers from a Gaussian AR(1) process, so that glances come in runs."""
    rho, draws = _GLANCE_AUTOCORRELATION, rng.normal(size=count)
    for i in range(1, count):
        draws[i] = rho * draws[i - 1] + np.sqrt(1 - rho**2) * draws[i]
    return np.asarray(ndtr(draws))


def _target_index(time_s: float, speech: SpeechTiming, target_count: int) -> int:
    """Return the index of the target whose pointing window is nearest in time."""
    if target_count == 1:
        return 0
    window_centres_s = np.array(speech.pointing_onsets_s) + np.mean(_POINTING_WINDOW_S)
    return int(np.abs(window_centres_s - time_s).argmin())


class _LandingSampler:
    """Samples fixation positions on one object, in proportion to the distance from its edge.

    Positions are limited to `allowed`, unless that would exclude the entire object.
    """

    def __init__(self, depth: NDArray[np.float32], allowed: NDArray[np.bool_] | None) -> None:
        if allowed is not None and (depth * allowed).any():
            depth = depth * allowed
        self._height_px, self._width_px = depth.shape
        self._indices = np.flatnonzero(depth)
        self._cumulative_weights = depth.ravel()[self._indices].cumsum(dtype=np.float64)

    def sample(self, rng: np.random.Generator) -> tuple[float, float]:
        """Return x and y as fractions of the photograph, or its centre if the mask is empty."""
        if not len(self._indices):
            return 0.5, 0.5
        weights = self._cumulative_weights
        index = self._indices[np.searchsorted(weights, rng.uniform(0, weights[-1]))]
        row, column = divmod(int(index), self._width_px)
        return (column + 0.5) / self._width_px, (row + 0.5) / self._height_px
