"""Serving GLARIFY: what it is shown, how its reasoning is kept apart, and its checkpoints."""

import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from safetensors.torch import load, save

from gaze_core.records import Status
from gaze_tracker.queries import QueryBuilder
from gaze_vlm import overlay
from gaze_vlm.answerer import answer
from gaze_vlm.glarify.checkpoint import find_checkpoint, read_checkpoint, write_checkpoint
from gaze_vlm.methods import model_input
from gaze_vlm.models.interface import Usage
from gaze_vlm.models.loading import load_model
from gaze_vlm.settings import MethodSettings, ModelSettings
from making import frames, quadrants, query_about, run, said, save_checkpoint, stare


@pytest.fixture(scope="module")
def qwen(tiny_qwen):
    return load_model(ModelSettings(tiny_qwen, "cpu", "float32"), warm=False)


@pytest.fixture
def checkpoint(qwen, tmp_path):
    return save_checkpoint(tmp_path / "checkpoint", qwen, reasons=True, scale=100)


def quarters(heatmap):
    """The peak in each quarter: top left, top right, bottom left, bottom right."""
    halves = (np.array_split(half, 2, 1) for half in np.array_split(heatmap, 2))
    return [round(float(quarter.max())) for half in halves for quarter in half]


def test_each_keyframe_has_its_own_gaze_and_the_primary_one_has_it_all(qwen, checkpoint):
    gaze = stare(0, 1, 0.25, 0.25) + stare(1.01, 2, 0.75, 0.25) + stare(2.01, 3, 0.75, 0.75)
    query = QueryBuilder().build("q1", said(1, "Is this a cup?", 0.5), frames(0, 3, 5), gaze)

    def shown(views, **more):
        method = MethodSettings(
            "glarify", "gaze", checkpoint=checkpoint, glarify_views=views, **more
        )
        return model_input(query, method, qwen.preset)

    assert [quarters(each) for each in shown("keyframes").heatmaps] == [
        [1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 1],
    ]  # fmt: skip
    assert [quarters(e) for e in shown("primary", glarify_gaze="all").heatmaps] == [[1, 1, 0, 1]]
    assert [quarters(each) for each in shown("primary").heatmaps] == [[0, 1, 0, 0]]
    both = shown("primary_and_crop")
    assert both.views[0].size > both.views[1].size and len(both.regions) == 1


def test_other_gaze_gives_the_same_pixels_and_another_answer(qwen, checkpoint):
    method = MethodSettings("glarify", checkpoint=checkpoint, max_reasoning_tokens=8)
    left, right = (answer(query_about(quadrants(), x), qwen, method) for x in (0.25, 0.75))
    assert left.views == right.views and left.input_sha256 != right.input_sha256
    assert left.reasoning != right.reasoning


def test_the_base_reads_print_from_the_frame_and_a_crop_unless_the_checkpoint_is_asked_for(
    qwen, checkpoint
):
    query = query_about(quadrants(), question="What does this say?")
    method = MethodSettings("glarify", checkpoint=checkpoint)
    changes = ({}, {"method": "full"}, {"method": "referent"}, {"glarify_reading": "checkpoint"})
    ours, frame, crop, alone = (
        model_input(query, replace(method, **change), qwen.preset) for change in changes
    )
    assert ours.sha256() == replace(crop, views=frame.views + crop.views).sha256()
    assert alone.method == "glarify" and alone.heatmaps


@pytest.mark.parametrize("query", [{"x": None}, {"question": "Describe the scene."}])
def test_without_gaze_or_need_of_it_the_base_model_answers(qwen, checkpoint, query):
    method = MethodSettings(
        "glarify", checkpoint=checkpoint, max_reasoning_tokens=4, max_new_tokens=8
    )
    base = answer(query_about(quadrants(), **query), qwen, replace(method, method="full"))
    assert answer(query_about(quadrants()), qwen, method).method == "glarify"
    ours = answer(query_about(quadrants(), **query), qwen, method)
    assert (ours.method, ours.text, ours.reasoning) == ("full", base.text, "")


class Reciter:
    """Says given replies, a piece at a time."""

    revision = ""

    def __init__(self, preset, *replies):
        self.preset, self.replies, self.starts = preset, list(replies), []

    def generate(self, given, max_new_tokens, on_token, dropped):
        self.starts.append(given.reply_start)
        pieces = self.replies.pop(0).split("|")
        all(on_token("".join(pieces[:count])) for count in range(1, len(pieces) + 1))
        return Usage(1, 1, 0)

    def speak(self, given, answer):
        return None


@pytest.mark.parametrize(
    ("replies", "reasoning"),
    [
        (["Gaze.| Mostly| cat.|\n|Answer|:| A| cat.| It| sleeps."], "Gaze. Mostly cat."),
        (["Gaze:| cat.", " A| cat."], "Gaze: cat."),
        (["cat,|" * 50, " A| cat."], "cat," * 8),
    ],
    ids=["as trained", "it stops short", "it runs on"],
)
def test_only_the_answer_is_streamed_however_the_reasoning_ends(
    qwen, checkpoint, replies, reasoning
):
    model, heard = Reciter(qwen.preset, *replies), []
    method = MethodSettings("glarify", checkpoint=checkpoint, max_reasoning_tokens=8)
    outcome = answer(query_about(quadrants()), model, method, heard.append)
    assert (heard, outcome.text, outcome.reasoning) == (["A", "A cat."], "A cat.", reasoning)
    assert model.starts[1:] == [f"{reasoning}\nAnswer:"] * (len(replies) - 1)


def test_cancelling_stops_the_reasoning(qwen, checkpoint):
    tokens, method = [], MethodSettings("glarify", checkpoint=checkpoint)
    after_two = {"cancelled": lambda: len(tokens) == 2, "on_token": lambda: tokens.append(1)}
    outcome = answer(query_about(quadrants()), qwen, method, **after_two)
    assert (outcome.status, outcome.text, outcome.generated_tokens) == (Status.CANCELLED, "", 2)


def test_the_overlay_shows_the_reasoning(qwen, checkpoint):
    query, method = query_about(quadrants()), MethodSettings("glarify", checkpoint=checkpoint)
    outcome = answer(query, Reciter(qwen.preset, "Gaze: cat.\nAnswer: A cat."), method)
    with_it, without = (
        overlay.draw_question_overlay(query, each)
        for each in (outcome, replace(outcome, reasoning=""))
    )
    assert (with_it != without).any()


def test_a_copy_of_the_base_model_takes_the_checkpoint(tiny_qwen, checkpoint, tmp_path):
    copy = shutil.copytree(tiny_qwen, tmp_path / "elsewhere")
    assert find_checkpoint(checkpoint, str(copy)).description.base_model == tiny_qwen


def describe(folder, **changes):
    path = Path(folder, "glarify.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def add_a_strange_weight(folder):
    found = read_checkpoint(Path(folder))
    tensors = load(found.weights())
    tensors["whole.no.such.weight"] = tensors["projection.linear.bias"].clone()
    write_checkpoint(found.folder, found.description, save(tensors))


@pytest.mark.parametrize(
    ("spoil", "flags", "message"),
    [
        (None, ["--checkpoint", ""], "none ships for .* Train one with: askgaze train"),
        (None, ["--model", "smolvlm-256m"], "was trained on .*tiny_qwen.* are not those"),
        (None, ["--method", "roi"], "A checkpoint is for --method glarify"),
        (shutil.rmtree, [], "not a checkpoint"),
        (lambda f: describe(f, format_version=2), [], "needs a newer askgaze"),
        (lambda f: describe(f, patch_cells="8"), [], "not a checkpoint's description"),
        (lambda f: describe(f, patch_cells=5), [], "do not fit the model"),
        (lambda f: Path(f, "weights.safetensors").write_bytes(b"half"), [], "cut short"),
        (add_a_strange_weight, [], "do not fit the model"),
    ],
)
def test_a_checkpoint_that_cannot_serve_is_refused_in_one_line(
    capfd, tiny_qwen, checkpoint, tmp_path, spoil, flags, message
):
    (tmp_path / "scene.jpg").write_bytes(frames(0, 0.01)[0].data)
    if spoil:
        spoil(checkpoint)
    status, _, messages = run(
        capfd, "ask", tmp_path / "scene.jpg", "--gaze", "9,9", "--question", "Why?",
        "--model", tiny_qwen, "--method", "glarify", "--checkpoint", checkpoint, *flags,
    )  # fmt: skip
    assert status == 2 and len(messages.splitlines()) == 1
    assert re.search(message, messages)
