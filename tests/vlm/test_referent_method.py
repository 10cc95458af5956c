from dataclasses import replace

import cv2
import numpy as np
import pytest

from gaze_core.outcomes import unanswerable
from gaze_core.records import Referent
from gaze_vlm.methods import model_input, regions_of
from gaze_vlm.preset import PRESETS, read_preset
from gaze_vlm.settings import MethodSettings
from making import holds, quadrants, query_about, texture

SMOL = read_preset(PRESETS["smolvlm-256m"])
OURS, UNFITTED = MethodSettings(method="referent"), MethodSettings(method="referent", fit="gaze")


def with_ball(radius_px):
    return cv2.circle(texture(800, 600), (500, 250), radius_px, (250, 20, 20), -1)


@pytest.mark.parametrize("radius_px", [50, 140])
def test_a_look_near_a_balls_edge_gets_the_whole_ball_whatever_its_size(radius_px):
    query = query_about(with_ball(radius_px), (500 + 0.6 * radius_px) / 800, 250 / 600)
    (region,) = regions_of(query, replace(OURS, context=0, min_view_deg=0))
    assert np.array(region) == pytest.approx(
        np.array([500, 250] * 2) + np.repeat([-radius_px, radius_px], 2), abs=10
    )


def test_print_on_a_large_thing_is_read_close_up():
    query = query_about(with_ball(140), 500 / 800, 250 / 600, "What does this say?")
    (region,) = regions_of(query, OURS)
    assert holds(region, 500, 250) and region.x1 - region.x0 < 280


def test_two_things_get_a_view_each_and_the_prompt_says_which_is_which():
    query = query_about(quadrants(800, 600), question="Is this bigger than that?")
    two = (Referent("this", ((0.2, 0.2),), (1,), 1), Referent("that", ((0.8, 0.2),), (1,), 1))
    given = model_input(replace(query, referents=two), UNFITTED, SMOL)
    assert [view[256, 256].argmax() for view in given.views] == [0, 1]
    assert given.prompt.startswith('Image 1 shows "this". Image 2 shows "that". Is this bigger')


def test_a_question_about_the_scene_is_shown_the_scene():
    query = query_about(quadrants(), question="Where am I?")
    assert model_input(query, OURS, SMOL).method == "full"
    assert model_input(query, replace(UNFITTED, scene_questions="gaze"), SMOL).method == "referent"


def test_a_follow_ups_prompt_holds_the_earlier_exchange_as_plain_text():
    query = replace(
        query_about(quadrants(), question="What is it for?"),
        parent_id="q0", parent_question="What is this?", parent_answer="A {question} mark.",
    )  # fmt: skip
    assert model_input(query, UNFITTED, SMOL).prompt.startswith(
        "I asked: What is this? You said: A {question} mark.\nWhat is it for?"
    )


@pytest.mark.parametrize("points", [(), ((2, 0.5),), ((float("nan"), 0.5),)])
def test_a_referent_off_the_frame_is_a_bad_query(points):
    query = replace(query_about(quadrants()), referents=(Referent("this", points, (1,), 1),))
    assert unanswerable(query).failure == "bad_query"
