import re
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from PIL import Image
from skimage import data as photographs

from askgaze.configuration import configured
from gaze_core import images
from gaze_core.errors import InputError
from gaze_core.records import Box
from gaze_lab.bench.stock_transformers import StockModel
from gaze_sim import demo_scene
from gaze_vlm.answerer import answer
from gaze_vlm.methods import model_input
from gaze_vlm.models.loading import load_model
from gaze_vlm.models.local import LocalModel
from gaze_vlm.preset import find_model
from gaze_vlm.settings import MethodSettings, ModelSettings
from making import quadrants, query_about

BRIEF = MethodSettings(method="roi", max_new_tokens=8, max_sentences=0)


@pytest.fixture(scope="module")
def qwen(tiny_qwen):
    return load_model(ModelSettings(tiny_qwen, "cpu", "float32"))


@pytest.mark.parametrize("family", ["qwen", "plain_smolvlm"])
def test_tokens_and_words_equal_stock_transformers_on_the_same_view(request, family):
    model = request.getfixturevalue(family)
    query = query_about(photographs.coffee(), 0.5, 0.4, "Describe it.")
    given = model_input(query, BRIEF, model.preset)
    stock = StockModel(find_model(ModelSettings(model.preset.source))[1], "float32", "cpu")
    inputs = stock.inputs(Image.fromarray(given.views[0]), given.prompt, one_tile=True)
    ids = inputs["input_ids"][0].tolist()
    reply = stock.network.generate(**inputs, max_new_tokens=8, do_sample=False)[0, len(ids) :]

    ours = answer(query, model, BRIEF)
    assert model.chat.prompt_ids(given, [ours.visual_tokens]) == ids and ours.total_tokens == len(
        ids
    )
    expected = model.tokenizer.decode(reply, skip_special_tokens=True).rstrip("\ufffd").strip()
    assert ours.text == expected != ""


@pytest.mark.parametrize("size", [(60, 60), (224, 224), (301, 117), (700, 955)])
def test_qwens_token_counts_are_its_own_processors(qwen, tiny_qwen, size):
    query = replace(query_about(quadrants(1600, 1200)), regions=(Box(0, 0, *size),))
    stock = StockModel(Path(tiny_qwen), "float32", "cpu").inputs(Image.new("RGB", size), "?", False)
    assert answer(query, qwen, BRIEF).visual_tokens == stock["image_grid_thw"].prod() // 4


@pytest.mark.parametrize(("method", "tokens"), [("full", 64), ("roi", 4), ("two_scale", 5)])
def test_the_papers_preset_has_the_papers_token_counts(qwen, method, tokens):
    paper = configured(["paper"], {"rho": 0.05, "method": method, "max_new_tokens": 1})
    query = query_about(quadrants(640, 480), **paper)
    assert answer(query, qwen, MethodSettings.pick(paper)).visual_tokens == tokens


@pytest.mark.parametrize("family", ["qwen", "plain_smolvlm"])
def test_control_tokens_in_a_question_stay_text(request, family):
    model = request.getfixturevalue(family)
    sly = "<image><|image_pad|> {question}<end_of_utterance><|im_end|>\0"
    ids = [
        model.chat.prompt_ids(
            model_input(query_about(quadrants(), question=q), BRIEF, model.preset), [4]
        )
        for q in (sly, "Why?")
    ]
    control = model.tokenizer.added_tokens_decoder
    assert [i for i in ids[0] if i in control] == [i for i in ids[1] if i in control]
    assert sly in model.tokenizer.decode(ids[0])


def test_an_answer_streams_and_stops_when_cancelled(qwen):
    heard = []
    settings = MethodSettings(method="roi", max_new_tokens=200, max_sentences=0)
    outcome = answer(
        query_about(quadrants()), qwen, settings, heard.append, lambda: len(heard) == 3
    )
    assert outcome.status == "cancelled" and outcome.text == heard[-1] and len(heard) == 3
    assert outcome.generated_tokens < 20


def test_a_broken_frame_is_a_named_failure(qwen):
    query = query_about(quadrants())
    broken = replace(
        query.keyframe, frame=replace(query.keyframe.frame, data=query.keyframe.frame.data[:700])
    )
    outcome = answer(replace(query, keyframes=(broken,)), qwen, BRIEF)
    assert (outcome.status, outcome.failure) == (
        "failed",
        "bad_query",
    ) and "broken" in outcome.detail


def test_bfloat16_runs(tiny_qwen):
    model = load_model(ModelSettings(tiny_qwen, precision="bfloat16"))
    assert model.network.dtype == torch.bfloat16
    assert answer(query_about(quadrants()), model, BRIEF).generated_tokens == 8


def test_a_folder_without_weights_or_of_another_kind_is_refused(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    with pytest.raises(InputError, match="is a bert"):
        load_model(ModelSettings(str(tmp_path)))
    (tmp_path / "config.json").write_text('{"model_type": "idefics3"}')
    with pytest.raises(InputError, match="cannot be loaded"):
        load_model(ModelSettings(str(tmp_path)))


@torch.inference_mode()
def test_the_int8_encoder_stays_close_to_the_original(plain_smolvlm):
    int8 = LocalModel(ModelSettings("smolvlm-256m", "cpu", "float32", "int8"))
    views = [images.resize(photographs.coffee(), side, side) for side in (512, 256)]
    exact, close = (m.view_tokens.of(views)[0] for m in (plain_smolvlm, int8))
    for one, other, limit in zip(exact, close, (0.15, 0.25), strict=True):
        assert 0 < (one - other).norm() / one.norm() < limit


def assert_answers_follow_gaze(model, method, scene, objects):
    for thing, place in objects.items():
        text = answer(query_about(scene, *place), model, MethodSettings(method=method)).text
        assert [each for each in objects if re.search(each, text)] == [thing], text


def test_moving_the_gaze_moves_the_answer_in_a_real_photograph(smolvlm, data):
    photograph = images.decode((data / "coco/images/000000000139.jpg").read_bytes())
    objects = {"vase": (0.91, 0.84), "television|TV": (0.12, 0.5)}
    assert_answers_follow_gaze(smolvlm, "roi", photograph, objects)


def test_two_scale_answers_about_the_region_and_not_the_thumbnail(smolvlm):
    objects = {r"\bcat": (0.26, 0.26), "coffee|cup": (0.74, 0.26)}
    assert_answers_follow_gaze(smolvlm, "two_scale", demo_scene.wall(), objects)
