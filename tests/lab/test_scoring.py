"""Scores of answers and regions, their intervals, and the FLOP count."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.interval_coverage import MEASURES, askgaze, coverage, students_t
from benchmarks.qwen_savings import qwen_config
from gaze_core.camera import Camera, camera_for
from gaze_core.records import Box, GazeSample, Utterance
from gaze_core.scoring.ground_truth import GroundTruth, TargetOutlines
from gaze_core.scoring.intervals import DURATION, PROPORTION, estimate_mean
from gaze_core.scoring.object_names import is_correct
from gaze_core.settings.geometry import CameraSettings
from gaze_lab.evaluation.flops import FlopCounter
from gaze_lab.scoring.data_quality import irrelevant_gaze_profile
from gaze_lab.scoring.region_scores import region_score

CUP = TargetOutlines.from_box(Box(100, 100, 200, 200)).at(0, Camera(640, 480))


@pytest.mark.parametrize(
    ("check", "expected", "answer", "correct"),
    [
        ("object", "cup", "This is a blue MUG on a table.", True),
        ("object", "cup", "A table with a book, a cup and a clock.", False),
        ("object", "cup", "A cupboard.", False),
        ("object", "dog", "A hot-dog.", False),
        ("object", "teddy bear", "Two teddy bears.", True),
        ("object", "pipette", "A pipette in a cup.", True),
        ("object", "phone", "That's a smartphone.", True),
        ("object", "pipette | dropper", "A dropper.", True),
        ("words", "surfing|surfboard", "Riding a surfboard.", True),
        ("words", "surfing|", "Swimming.", False),
        ("words", "yes", "No, or perhaps yes.", False),
        ("words", "copper", 'It says "Copper".', True),
        ("words", "copper", "word " * 25 + "copper", False),
        ("words", "tissue", "I don't see any tissue rod here.", False),
        ("object", "cup", "I can't see a dog, only a cup.", True),
        ("words", "no", "No, I do not see one.", True),
        ("", "", "Anything.", None),
    ],
)
def test_only_the_first_object_named_counts(check, expected, answer, correct):
    assert is_correct(answer, GroundTruth(check, expected)) is correct


@pytest.mark.parametrize(
    ("box", "hit"),
    [
        ((80, 80, 220, 220), True),
        ((0, 0, 640, 480), False),
        ((160, 100, 260, 200), False),
        ((0, 0, 90, 90), False),
    ],
)
def test_a_region_must_contain_the_target_and_little_else(box, hit):
    assert region_score([Box(*box)], CUP).hit is hit


@given(*[st.integers(0, 300)] * 2, *[st.integers(1, 300)] * 2)
def test_coverage_is_the_share_of_the_target_inside_the_region(x, y, width, height):
    overlap_x, overlap_y = (
        max(0, min(200, a + side) - max(100, a)) for a, side in ((x, width), (y, height))
    )
    held = region_score([Box(x, y, x + width, y + height)], CUP).held
    assert held == pytest.approx(overlap_x * overlap_y / 100**2, abs=0.03)


@pytest.mark.parametrize("size", [(320, 240), (800, 600), (1600, 1200)])
def test_a_target_marked_at_one_frame_size_is_found_at_any_other(size):
    marked = replace(TargetOutlines.from_box(Box(480, 120, 640, 240)), frame_px=(800, 600))
    gaze = [GazeSample(t, *((0.7, 0.3) if t < 50 else (0.35, 0.15))) for t in range(100)]
    camera = camera_for(CameraSettings(), *size)
    profile = irrelevant_gaze_profile(Utterance(0, 100, "?"), marked, gaze, camera)
    assert profile == [0] * 5 + [1] * 5


def test_with_two_targets_both_must_be_hit():
    both = CUP + TargetOutlines.from_box(Box(400, 100, 500, 200)).at(0, Camera(640, 480))
    regions = [Box(400, 100, 500, 200), Box(100, 100, 200, 200)]
    assert region_score(regions, both).hit
    assert not region_score(regions[:1], both).hit


def test_asking_about_the_same_photographs_again_does_not_narrow_the_interval():
    values, groups = [0, 1] * 50, [str(number) for number in range(100)]
    estimate = estimate_mean(values, groups, PROPORTION)
    assert estimate == pytest.approx((0.5, 0.4, 0.6), abs=0.015)
    assert estimate_mean(values * 9, groups * 9, PROPORTION) == pytest.approx(estimate)


def test_a_single_participant_gives_no_interval():
    assert math.isnan(estimate_mean([0, 1] * 50, ["one participant"] * 100, PROPORTION).low)


@pytest.mark.parametrize("participants", [2, 3, 5, 10])
@pytest.mark.parametrize("measure", MEASURES)
def test_the_intervals_of_a_small_study_contain_the_true_mean(measure, participants):
    share, _ = coverage(askgaze, MEASURES[measure], participants, studies=400)
    assert share >= 0.915, "95%, less three standard errors of 400 studies"


@pytest.mark.parametrize("measure", MEASURES)
def test_the_intervals_of_ten_participants_are_little_wider_than_students(measure):
    _, width = coverage(askgaze, MEASURES[measure], 10, studies=200)
    _, students_width = coverage(students_t, MEASURES[measure], 10, studies=200)
    assert width < 1.6 * students_width


def test_five_participants_who_are_all_right_get_the_exact_binomial_interval():
    estimate = estimate_mean([1] * 5, list("abcde"), PROPORTION)
    assert estimate == pytest.approx((1, 0.025 ** (1 / 5), 1))


def test_two_wildly_different_latencies_still_give_finite_bounds():
    estimate = estimate_mean([1, 10**9], ["a", "b"], DURATION)
    assert estimate.low == 0
    assert math.isfinite(estimate.high)


def test_qwens_flops_are_twice_the_weights_that_each_token_passes_through():
    counter = FlopCounter(qwen_config("3B"))
    text, with_frame = (counter.to_first_token(views, 100) for views in ([], [(224, 224)]))
    # Qwen reports 2.77 billion non-embedding weights. The vision blocks hold 0.63 billion.
    assert np.array([text / 100, (with_frame - text) / 256]) == pytest.approx(
        [5.54e9, 1.27e9], rel=0.03
    )
