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
both = pytest.mark.parametrize("detector", ["ivt", "idt"])
rates = pytest.mark.parametrize("rate", [30, 60, 200, 1000])


def found(gaze, detector, camera=CAMERA):
    fixations = detect_fixations(gaze, camera, FixationSettings(detector=detector))
    return [(to_s(each.start_ns), to_s(each.end_ns), each.x) for each in fixations]


@both
@rates
def test_two_looks_with_jitter_are_two_fixations(detector, rate):
    jitter = np.random.default_rng(0)
    gaze = [
        GazeSample(each.stamp_ns, *jitter.normal((each.x, each.y), 0.0005))
        for each in stare(0, 0.5, 0.2, 0.5, rate) + stare(0.5, 1, 0.7, 0.5, rate)
    ]
    expected = np.array([(0, 0.5, 0.2), (0.5, 1, 0.7)])
    assert np.array(found(gaze, detector)) == pytest.approx(expected, abs=0.04)


@both
@rates
def test_a_dropout_is_bridged_and_a_blink_is_not(detector, rate):
    def with_loss(seconds):
        lost = stare(0.5, 0.5 + seconds, math.nan, math.nan, rate, valid=False)
        return stare(0, 0.5, 0.4, 0.4, rate) + lost + stare(0.5 + seconds, 1.5, 0.4, 0.4, rate)

    assert len(found(with_loss(1 / 30), detector)) == 1
    assert len(found(with_loss(0.2), detector)) == 2


@both
@rates
def test_a_jump_hidden_in_a_dropout_still_parts_fixations(detector, rate):
    gaze = stare(0, 0.5, 0.4, 0.4, rate) + stare(0.535, 1, 0.45, 0.4, rate)
    assert [x for *_, x in found(gaze, detector)] == pytest.approx([0.4, 0.45])


@both
def test_thresholds_are_in_degrees_not_pixels(detector):
    drift = [GazeSample(i * 5_000_000, 0.2 + i * 0.004, 0.5) for i in range(150)]
    assert not found(drift, detector, camera_for(CameraSettings(100), 1600, 1200))
    assert found(drift, detector, camera_for(CameraSettings(5), 1600, 1200))


def test_a_fixation_is_announced_while_it_lasts():
    detector = FixationDetector(CAMERA, FixationSettings())
    assert [each.ended for each in detector.add(stare(0, 0.2, 0.5, 0.5))] == [False]
    assert [each.ended for each in detector.add(stare(0.2, 0.4, 0, 0, valid=False))] == [True]


@both
@given(st.lists(st.tuples(st.integers(-5, 40), st.sampled_from([0.5] * 6 + [0.6, math.nan]))))
def test_sample_by_sample_equals_all_at_once(detector, steps):
    stamps = np.cumsum([ms * 1_000_000 for ms, _ in steps]).tolist()
    gaze = [GazeSample(stamp, x, 0.5) for stamp, (_, x) in zip(stamps, steps, strict=True)]
    settings = FixationSettings(detector=detector)
    online = FixationDetector(CAMERA, settings)
    ended = [
        f for f in [f for each in gaze for f in online.add([each])] + online.flush() if f.ended
    ]
    assert ended == detect_fixations(gaze, CAMERA, settings)
    assert all(each.end_ns - each.start_ns >= 40_000_000 for each in ended)


@both
def test_agreement_with_human_coders_is_no_worse_than_pymovements(data, detector):
    by_rate = [lund.read_trials(data / "lund2013" / "img", rate) for rate in (500, 100, 30)]

    def kappas(detect):
        return np.array([lund.agreement(trials, detect) for trials in by_rate])

    theirs = lund.PYMOVEMENTS[detector]
    ours = kappas(lambda t: lund.ours(t, FixationSettings(detector=detector)))
    assert (ours > kappas(lambda t: lund.pymovements(t, detector, *theirs["its defaults"]))).all()
    assert ours.mean() > kappas(lambda t: lund.pymovements(t, detector, *theirs["tuned"])).mean()
