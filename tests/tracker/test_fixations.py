"""I-VT and I-DT, on synthetic gaze and against human coders."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import fixations as lund
from gaze_core.camera import camera_for
from gaze_core.clock import to_s
from gaze_core.records import GazeSample
from gaze_core.settings.geometry import CameraSettings
from gaze_tracker.fixations import FixationDetector, detect_fixations
from gaze_tracker.settings import FixationSettings
from making import stare

CAMERA = camera_for(CameraSettings(), 1600, 1200)
both_detectors = pytest.mark.parametrize("detector", ["ivt", "idt"])
all_rates = pytest.mark.parametrize("rate_hz", [30, 60, 200, 1000])


def detect_spans(gaze, detector, camera=CAMERA):
    fixations = detect_fixations(gaze, camera, FixationSettings(detector=detector))
    return [(to_s(f.start_ns), to_s(f.end_ns), f.x) for f in fixations]


@both_detectors
@all_rates
def test_noisy_gaze_on_two_targets_gives_two_fixations(detector, rate_hz):
    rng = np.random.default_rng(0)
    gaze = [
        GazeSample(sample.stamp_ns, *rng.normal((sample.x, sample.y), 0.0005))
        for sample in stare(0, 0.5, 0.2, 0.5, rate_hz) + stare(0.5, 1, 0.7, 0.5, rate_hz)
    ]
    expected = np.array([(0, 0.5, 0.2), (0.5, 1, 0.7)])
    assert np.array(detect_spans(gaze, detector)) == pytest.approx(expected, abs=0.04)


@both_detectors
@all_rates
def test_a_dropout_is_bridged_and_a_blink_is_not(detector, rate_hz):
    def with_gap(gap_s):
        lost = stare(0.5, 0.5 + gap_s, math.nan, math.nan, rate_hz, valid=False)
        return stare(0, 0.5, 0.4, 0.4, rate_hz) + lost + stare(0.5 + gap_s, 1.5, 0.4, 0.4, rate_hz)

    assert len(detect_spans(with_gap(1 / 30), detector)) == 1
    assert len(detect_spans(with_gap(0.2), detector)) == 2


@both_detectors
@all_rates
def test_a_saccade_hidden_in_a_dropout_still_separates_fixations(detector, rate_hz):
    gaze = stare(0, 0.5, 0.4, 0.4, rate_hz) + stare(0.535, 1, 0.45, 0.4, rate_hz)
    assert [x for *_, x in detect_spans(gaze, detector)] == pytest.approx([0.4, 0.45])


@both_detectors
def test_thresholds_are_in_degrees_not_pixels(detector):
    drift = [GazeSample(i * 5_000_000, 0.2 + i * 0.004, 0.5) for i in range(150)]
    assert not detect_spans(drift, detector, camera_for(CameraSettings(100), 1600, 1200))
    assert detect_spans(drift, detector, camera_for(CameraSettings(5), 1600, 1200))


def test_a_fixation_is_reported_before_it_ends():
    detector = FixationDetector(CAMERA, FixationSettings())
    (ongoing,) = detector.add(stare(0, 0.2, 0.5, 0.5))
    assert not ongoing.ended
    (finished,) = detector.add(stare(0.2, 0.4, 0, 0, valid=False))
    assert finished.ended


@both_detectors
@given(st.lists(st.tuples(st.integers(-5, 40), st.sampled_from([0.5] * 6 + [0.6, math.nan]))))
def test_online_detection_gives_the_same_fixations_as_batch_detection(detector, steps):
    stamps = np.cumsum([ms * 1_000_000 for ms, _ in steps]).tolist()
    gaze = [GazeSample(stamp, x, 0.5) for stamp, (_, x) in zip(stamps, steps, strict=True)]
    settings = FixationSettings(detector=detector)
    online = FixationDetector(CAMERA, settings)
    reports = [fixation for sample in gaze for fixation in online.add([sample])] + online.flush()
    ended = [fixation for fixation in reports if fixation.ended]
    assert ended == detect_fixations(gaze, CAMERA, settings)
    assert all(fixation.end_ns - fixation.start_ns >= 40_000_000 for fixation in ended)


@pytest.fixture(scope="module")
def trials_by_rate(data):
    return [lund.read_trials(data / "lund2013" / "img", rate_hz) for rate_hz in (500, 100, 30)]


@both_detectors
def test_agreement_with_human_coders_is_no_worse_than_pymovements(trials_by_rate, detector):
    def kappas(detect, *parameters):
        def label(trial):
            return detect(trial, *parameters)

        return np.array([lund.mean_kappa(trials, label) for trials in trials_by_rate])

    ours = kappas(lund.detect_askgaze, FixationSettings(detector=detector))
    default, tuned = (
        kappas(lund.detect_pymovements, detector, *lund.PYMOVEMENTS[detector][name])
        for name in ("its defaults", "tuned")
    )
    assert (ours > default).all()
    assert ours.mean() > tuned.mean()
