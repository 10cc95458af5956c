"""The method foveated: what the model is shown, what is reused, and what it answers."""

import re
from dataclasses import replace
from functools import partial

import cv2
import numpy as np
import pytest
import torch
from skimage import data as photographs

from benchmarks.model_inputs import model_input_for
from gaze_core import images
from gaze_core.records import Box, Failure, SceneView
from gaze_lab.offline import photograph_query
from gaze_sim import demo_scene
from gaze_tracker.queries import QueryBuilder
from gaze_vlm.answerer import answer
from gaze_vlm.dialogue import Conversation
from gaze_vlm.engines.logit_bias import LogitBias
from gaze_vlm.grounding import Grounder, ground
from gaze_vlm.grounding.regions import from_mask
from gaze_vlm.methods.foveated import FoveatedMethod, name_biases
from gaze_vlm.models.token_selection import tokens_by_cover
from gaze_vlm.overlay import draw_question_overlay
from gaze_vlm.preset import find_model, find_preset
from gaze_vlm.settings import MethodSettings, ModelSettings
from gaze_vlm.work_ahead import WorkAheadScheduler
from making import query_about, stare, texture, until

FOVEATED, REFERENT, FULL = (MethodSettings(name) for name in ("foveated", "referent", "full"))
RED = (210, 30, 30)


@pytest.fixture(scope="module")
def preset():
    return find_model(ModelSettings("smolvlm-256m")).preset


def ball_on_a_wall(radius_px, width=1600, height=1200):
    wall = np.full((height, width, 3), 200, np.uint8)
    return cv2.circle(wall, (width // 2, height // 2), radius_px, RED, -1)


def red_share(view):
    return np.mean(np.abs(view.astype(int) - RED).max(-1) < 40)


def looking_over(pixels, x_px, y_px, reach_px):
    """A query whose gaze rests on a point, and then on three others around it."""
    points = np.array([(0, 0), (-1, -0.5), (1, -0.5), (0, 0.8)]) * reach_px + (x_px, y_px)
    fractions = (points / pixels.shape[1::-1]).tolist()
    gaze = [s for n, point in enumerate(fractions) for s in stare(n / 4, (n + 1) / 4, *point)]
    return photograph_query(images.frame_from_rgb(0, pixels), gaze, "What is this?", QueryBuilder())


def about_the_demos(name):
    wall = demo_scene.wall()[: demo_scene.HEIGHT_PX, : demo_scene.WIDTH_PX]
    x, y = demo_scene.WALL_POSITIONS_PX[name]
    query = looking_over(wall, x, y, 110)
    return replace(query, scene_view=SceneView(query.keyframe.frame, Box(200, 0, 1400, 1200)))


def test_two_objects_are_named_from_one_view_that_was_encoded_before_any_question(
    smolvlm, grounder, monkeypatch
):
    cat, cup = about_the_demos("chelsea"), about_the_demos("coffee")
    scheduler = WorkAheadScheduler(smolvlm, grounder, FOVEATED, Conversation())
    scheduler.add_scene_view(cat.scene_view)
    until(lambda: scheduler._spent_ms)
    scheduler.close()

    monkeypatch.setattr(smolvlm.object_tokens.patch_cache, "encoder", None)
    monkeypatch.setattr(FoveatedMethod, "sure_names", lambda *_: ())
    streamed = []
    first, second = answer(cat, smolvlm, FOVEATED, streamed.append), answer(cup, smolvlm, FOVEATED)
    assert re.match(r"That's a .*\b(cat|kitten)\b", first.text)
    assert re.search(r"\b(cup|coffee)\b", second.text)
    assert len(streamed[0].split()) > 2, "an article alone was given as the first word"
    assert first.views == second.views
    assert first.input_sha256 != second.input_sha256


def test_a_question_needs_no_network_once_its_guess_without_words_is_grounded(smolvlm, monkeypatch):
    cup, grounder = about_the_demos("coffee"), Grounder(FOVEATED.segmenter)
    scheduler = WorkAheadScheduler(smolvlm, grounder, FOVEATED, Conversation())
    scheduler.add_guess(replace(cup, utterance=replace(cup.utterance, words=())))
    until(lambda: scheduler._spent_ms)
    scheduler.close()

    networks = grounder._finder.networks
    monkeypatch.setattr(networks, "segmenter", None)
    monkeypatch.setattr(networks.recognizer, "encode", None)
    ahead, plain = answer(cup, smolvlm, FOVEATED, grounder=grounder), answer(cup, smolvlm, FOVEATED)
    assert re.search(r"\b(cup|coffee)\b", ahead.text)
    assert (ahead.objects, ahead.input_sha256) == (plain.objects, plain.input_sha256)


def test_a_sure_name_is_the_answer_and_the_model_is_not_run(smolvlm):
    outcome = answer(about_the_demos("chelsea"), smolvlm, FOVEATED)
    assert (outcome.text, outcome.generated_tokens) == ("That's a cat.", 0)
    assert outcome.objects[0].name == "cat"


@pytest.mark.parametrize(("ask_back", "start"), [(True, "It may be a"), (False, "That's a")])
def test_a_name_for_a_patch_of_noise_is_given_as_a_guess(smolvlm, ask_back, start):
    settings = replace(FOVEATED, ask_back=ask_back, max_new_tokens=3)
    assert answer(query_about(texture(), 0.5, 0.5), smolvlm, settings).text.startswith(start)


def test_the_overlay_dims_all_but_the_object(smolvlm):
    query = query_about(ball_on_a_wall(150), 0.5, 0.5)
    outcome = answer(query, smolvlm, replace(FOVEATED, max_new_tokens=1))
    (ball,), mask = outcome.objects, np.zeros((1200, 1600), bool)
    mask[ball.box.y0 : ball.box.y1, ball.box.x0 : ball.box.x1] = images.decode(ball.mask_png)[
        ..., 0
    ]
    truth = ball_on_a_wall(150)[..., 1] == RED[1]
    assert (mask & truth).sum() / (mask | truth).sum() > 0.85
    overlay = draw_question_overlay(query, outcome)
    assert overlay[20, 20].tolist() == pytest.approx([100] * 3, abs=3)
    assert overlay[360 + 40, 480].tolist() == pytest.approx(RED, abs=8)


def test_only_a_small_object_gets_a_closer_view_and_only_if_the_frame_has_the_pixels(preset):
    def shown(radius_px, *size):
        query = query_about(ball_on_a_wall(radius_px, *size), 0.5, 0.5, "What is this for?")
        return model_input_for(query, FOVEATED, preset)

    large, small, coarse = shown(150), shown(30), shown(12, 640, 480)
    assert red_share(large.views[0]) == pytest.approx(np.pi * (150 / 1190) ** 2, rel=0.1)
    assert red_share(coarse.views[0]) == pytest.approx(np.pi * (12 / 476) ** 2, rel=0.3)
    assert red_share(small.views[0]) > 8 * np.pi * (30 / 1190) ** 2
    assert np.mean(small.view_mask > 127) == pytest.approx(red_share(small.views[0]), rel=0.5)


def test_a_close_up_is_named_whole_even_from_a_stare_at_one_part(smolvlm):
    query = query_about(photographs.chelsea(), 0.38, 0.38)  # The cat's eye.
    assert re.search(r"\b(cat|kitten)\b", answer(query, smolvlm, FOVEATED).text)


@pytest.mark.parametrize(
    ("question", "same_as"),
    [
        ("What does this say?", REFERENT),
        ("What is next to this?", FULL),
        ("How many balls are there?", FULL),
        ("Where am I?", FULL),
    ],
)
def test_reading_gets_a_tight_crop_and_layout_gets_the_whole_frame(preset, question, same_as):
    query = query_about(ball_on_a_wall(150), 0.5, 0.5, question)
    hashes = {model_input_for(query, method, preset).sha256() for method in (FOVEATED, same_as)}
    assert len(hashes) == 1


@pytest.mark.parametrize(
    ("question", "is_masked"),
    [
        ("What is this on the left?", True),
        ("What am I looking at?", True),
        ("Was ist das?", True),
        ("What's going on here?", False),
        ("What colour is this cat?", True),
    ],
)
def test_only_a_question_about_the_scene_gets_the_whole_frame(preset, question, is_masked):
    preset = replace(preset, system_prompt="So that the model also answers a sure name.")
    query = about_the_demos("chelsea")
    query = replace(query, utterance=replace(query.utterance, text=question))
    assert (model_input_for(query, FOVEATED, preset).view_mask is not None) == is_masked


def test_a_model_that_cannot_select_tokens_gets_the_outlined_scene_and_a_clean_crop():
    query = query_about(ball_on_a_wall(150)[..., ::-1].copy(), 0.5, 0.5)
    shown = model_input_for(query, FOVEATED, find_preset(ModelSettings("qwen2.5-vl-3b")))
    scene, crop = (np.mean((view[..., 0] > 220) & (view[..., 1] < 60)) for view in shown.views)
    assert scene > 0.001
    assert crop == 0
    assert "outlined in red" in shown.prompt
    assert shown.view_mask is None


@pytest.mark.parametrize(
    "damage",
    [{"box": Box(0, 0, 5000, 5000)}, {"box": Box(0, 0, 9, 5)}, {"from_keyframe": (0.0,) * 9}],
)
def test_a_damaged_scene_view_fails_its_question(smolvlm, damage):
    query = query_about(ball_on_a_wall(20, 160, 120), 0.5, 0.5)
    damaged = replace(query, scene_view=replace(query.scene_view, **damage))
    assert answer(damaged, smolvlm, FOVEATED).failure is Failure.BAD_QUERY


def test_tokens_repeat_by_the_square_of_the_masks_cover():
    tokens, mask = torch.arange(9.0).reshape(1, 9, 1), torch.zeros(1, 6, 6)
    mask[0, 0:2, 2:4] = 1
    mask[0, 4:6, 0] = 1
    assert tokens_by_cover(tokens, mask).flatten().tolist() == [1] * 7 + [6] * 2


@pytest.fixture
def finder(grounder):
    return grounder._finder


def test_one_pass_over_a_view_recognises_what_is_under_each_mask(finder):
    halves = [images.resize(each(), 224, 448) for each in (photographs.chelsea, photographs.rocket)]
    recognizer, masks = finder.networks.recognizer, torch.eye(2)[:, None].repeat_interleave(7, 2)
    logits = recognizer.name_logits(recognizer.embed(recognizer.encode(np.hstack(halves)), masks))
    assert [recognizer.names[index] for index in logits.argmax(1)] == ["cat", "rocket"]


def test_an_object_is_recognised_without_a_language_model():
    query = about_the_demos("chelsea")
    (found,) = ground(query, FOVEATED).objects
    assert found.name() == "cat"
    assert 0.5 < sum(found.names.values()) <= 1.001


def test_a_part_that_cannot_be_named_gives_way_to_its_whole(finder):
    query = about_the_demos("chelsea")
    (cat,) = ground(query, FOVEATED).objects
    wall = np.zeros_like(cat.mask)
    wall[590:610, 790:810] = 1
    blank = replace(
        from_mask("this", wall, query.keyframe, FOVEATED),
        view=cat.view,
        confidence=1.0,
        view_mask=cv2.resize(255 * wall[:, 200:1400], (128, 128), interpolation=cv2.INTER_AREA),
        names={"wall": 0.1},
        embedding=np.zeros_like(cat.embedding),
    )
    choose = partial(finder.part_or_whole, cancelled=lambda: False)
    assert choose(replace(blank, whole=cat)).box == cat.box
    assert choose(replace(cat, whole=blank)).box == cat.box


def test_the_int8_segmenter_stays_close_to_the_original(finder):
    segmenter, pixels = finder.networks.segmenter, photographs.coffee()
    original = segmenter.network.get_image_embeddings(segmenter.normalize(pixels))
    for exact, ours in zip(original, segmenter.encode(pixels), strict=True):
        assert (ours - exact).norm() / exact.norm() < 0.15


def test_the_colour_that_is_answered_is_one_that_the_object_has(smolvlm):
    ball = query_about(ball_on_a_wall(150), 0.5, 0.5)
    for query, colours in ((about_the_demos("chelsea"), "Brown|Orange"), (ball, "Red")):
        asked = replace(query, utterance=replace(query.utterance, text="What color is it?"))
        assert re.match(colours, answer(asked, smolvlm, FOVEATED).text)


def test_a_likelier_name_gets_a_larger_bias_and_an_unlikely_one_gets_none():
    biases = dict(name_biases({"cup": 0.8, "jar": 0.1, "hat": 0.001}))
    assert biases["cup"] > biases["jar"] > 0
    assert "hat" not in biases


@pytest.mark.parametrize(
    ("reply_ids", "expected"),
    [([], [0, 5, 0, -1]), ([1], [0, 0, -2, 5]), ([3], [0] * 4), ([2, 1], [0] * 4)],
)
def test_a_bias_applies_only_while_the_reply_follows_its_sequence(reply_ids, expected):
    bias = LogitBias([[1, 2], [1, 3], [3]], [-2, 5, -1])
    assert bias.apply(reply_ids, torch.zeros(4)).tolist() == expected


@pytest.mark.parametrize("decoder", ["int8", "torch"])
def test_the_model_says_a_strongly_biased_name(smolvlm, monkeypatch, decoder):
    monkeypatch.setattr(smolvlm.engines, "decoder", decoder)
    query, settings = about_the_demos("coffee"), replace(FOVEATED, max_new_tokens=2)
    shown = model_input_for(query, settings, replace(smolvlm.preset, system_prompt="Be brief."))
    biased = replace(shown, name_biases=(("electric kettle", 20.0),))
    texts = []
    smolvlm.generate(biased, 2, lambda text: texts.append(text) is None)
    assert texts[-1] == " electric kettle"
    assert biased.sha256() != shown.sha256()
