import json
import re
import threading
from collections import Counter

import numpy as np
import pytest

from fake_server import JsonHandler, serving
from gaze_lab.datasets.loading import open_dataset
from gaze_lab.datasets.settings import DatasetSettings
from gaze_lab.offline import recording_queries
from gaze_lab.structured_output import served_chat_model
from gaze_lab.structured_output.local_chat_model import LocalChatModel
from gaze_lab.structured_output.schema import read_reply
from gaze_lab.synthesis import question_templates
from gaze_lab.synthesis.training_set import TrainingSet
from gaze_sim.coco import CocoDataset, split_of
from gaze_sim.wearer import speech_timing
from gaze_sim.wearer.colours import dominant_colour
from gaze_sim.wearer.scenarios import load_pixels
from gaze_tracker.queries import QueryBuilder
from gaze_vlm.glarify.gaze_views import render_heatmap, select_gaze_views
from making import run

FAULTS = ("rate limit", "prose", "cut-off text", "cut-off connection", "not JSON", "no pronoun")


class Writer(JsonHandler):
    """A chat completions server that writes from what it is sent, and misbehaves as told."""

    def do_POST(self):
        body = self.body()
        system, case = body["messages"][0]["content"], json.loads(body["messages"][1]["content"])
        with self.server.lock:
            fault = self.server.fault(len(self.server.cases), case)
            self.server.cases.append(case)
        form = self.write(system, case)
        if fault == "no pronoun":
            form = dict.fromkeys(form, "1")
        text = {"prose": "Gladly! {Here}", "cut-off text": json.dumps(form)[:-9]}
        reply = {"choices": [{"message": {"content": text.get(fault, json.dumps(form))}}]}
        content = b"<html>" if fault == "not JSON" else json.dumps(reply).encode()
        self.send_response({"rate limit": 429, "no credit": 402}.get(fault, 200))
        self.send_header("Retry-After", "1")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[:20] if fault == "cut-off connection" else content)

    def write(self, system, case):
        if "gaze" in case:
            fields = re.findall(r'^"(\w+)": text', system, re.MULTILINE)
            return {name: f"{name} {' / '.join(case['gaze'].values())}" for name in fields}
        last = 1 if "visible detail" in system else len(case["phrases"])
        return {
            "first_phrase": 1,
            "last_phrase": last,
            "direct": f"What about {case['actor']}?",
            "indirect": "What about them?",
            "answer": case["phrases"][str(last)],
        }


@pytest.fixture
def server(monkeypatch):
    with serving(Writer, cases=[], waits_s=[], lock=threading.Lock()) as server:
        server.fault = lambda number, case: None
        monkeypatch.setattr(served_chat_model, "sleep", server.waits_s.append)
        yield server


@pytest.fixture
def synthesize(capfd, data, server, tmp_path):
    def command(name, *flags):
        source = data / "video_narratives"
        writer = ("--writer-url", server.url, "--writer-model", "w")
        return run(capfd, "synthesize", source, "--out", tmp_path / name, *writer, *flags)

    return command


def test_a_misbehaving_server_and_a_stop_halfway_change_nothing(synthesize, server, tmp_path):
    assert synthesize("calm")[0] == 0
    needed = len(server.cases)

    server.cases.clear()
    server.fault = lambda n, _: "no credit" if n == 30 else n % 2 and FAULTS[n // 2 % len(FAULTS)]
    status, _, messages = synthesize("rough", "--writer-requests", 1)
    assert status == 2 and "HTTP 402" in messages and "run again" in messages
    assert not (tmp_path / "rough" / "dataset.json").exists()
    assert synthesize("rough", "--writer-requests", 1)[0] == 0
    assert TrainingSet(tmp_path / "rough").sha256 == TrainingSet(tmp_path / "calm").sha256
    assert len(server.cases) == 2 * needed + 1, "a kept reply was asked for again"
    assert {0.25, 1} <= set(server.waits_s)


def test_what_never_comes_out_valid_is_dropped_and_counted(synthesize, server, tmp_path):
    server.fault = lambda _, case: "prose" if case.get("actor") == "Tiger one" else None
    status, table, messages = synthesize("set")
    assert status == 0 and "2 videos have no frames" in messages
    assert "| Wanted, three an actor | 21 | 100.0% |" in table
    assert "| With a valid question and answer | 18 | 85.7% |" in table
    made = TrainingSet(tmp_path / "set")
    assert "model-labelled, by w" in made.description["labels"]
    assert not any("ackground" in each.direct_question for each in made.examples)

    status, _, messages = synthesize("set", "--held-back", 0.5)
    assert status == 2 and "held_back 0.05, not 0.5" in messages


def test_spatial_noise_replaces_one_trace_and_temporal_noise_fills_the_gaps(synthesize, tmp_path):
    synthesize("set", "--held-back", 0.5)
    examples = TrainingSet(tmp_path / "set").examples
    assert min(Counter(each.noise for each in examples)[k] for k in ("spatial", "temporal")) >= 3
    for each in examples:
        differ = [
            clean for clean, noisy in zip(each.clean, each.noisy, strict=True) if clean != noisy
        ]
        assert all(shown.trace for shown in each.noisy)
        if each.noise == "spatial":
            assert len(differ) == 1 and differ[0].trace and "cues" not in each.reasoning
        else:
            assert differ and not any(c.trace for c in differ) and "cues" in each.reasoning
    assert {each.split for each in examples} == {"train", "test"}
    assert len({(each.group, each.split) for each in examples}) == 4


@pytest.mark.parametrize(
    ("reply", "filled"),
    [
        ('Sure: ```{"N": 2.0, "Say": "Two {Cats}"}```', {"n": "2", "say": "Two {Cats}"}),
        (
            '{"n": 1, "say": "a"} No: {"form": {"n": "2", "say": "b\\n c"}}',
            {"n": "2", "say": "b c"},
        ),
        ('{"n": 3, "say": "a"}', None),
        ('{"n": 1, "say": null}', None),
        ('{"n": 1, "say": "a', None),
    ],
)
def test_a_form_is_read_through_whatever_surrounds_it(reply, filled):
    assert read_reply(reply, {"n": ("1", "2"), "say": ()}) == filled


def test_a_real_small_model_writes_a_text_field():
    writer = LocalChatModel("HuggingFaceTB/SmolLM2-135M-Instruct", most_tokens=40)
    filled = writer.fill("Note what the user has.", "I have a tiger.", {"animal": (), "colour": ()})
    assert "tiger" in filled["animal"].lower() and filled["colour"]


@pytest.fixture
def photographed(capfd, coco, tmp_path):
    flags = "--attempts", 40, "--leave-out", " Clock;", "--held-back", 0.5
    assert run(capfd, "synthesize", coco, "--out", tmp_path / "set", *flags)[0] == 0
    return TrainingSet(tmp_path / "set")


def test_photographs_need_no_model_and_their_labels_follow_the_outlines(photographed, coco):
    examples, photographs = photographed.examples, CocoDataset(coco).photographs
    assert {split_of(int(each.group)) for each in examples} == {"train"}
    assert len({each.question for each in examples}) > 5 and len({e.kind for e in examples}) > 2
    assert not any("clock" in each.reasoning + each.answer + each.question for each in examples)
    assert {len(each.noisy) for each in examples} >= {1, 3}
    for each in (each for each in examples if each.kind == "name"):
        photograph = photographs[int(each.group)]
        (thing,) = (t for t in photograph.objects if each.answer == f"It is a {t.category}.")
        x, y, _ = max(each.clean[0].trace, key=lambda point: point[2])
        assert photograph.mask(thing)[int(y * 240), int(x * 320)]
        assert each.reasoning.endswith(f" {thing.category}.")


def test_colours_are_read_from_the_pixels(coco):
    photograph = CocoDataset(coco).photographs[0]
    colours = [dominant_colour(photograph, load_pixels(photograph), t) for t in photograph.objects]
    assert colours == ["red", "green", "blue"]


def test_half_of_the_test_wordings_are_never_trained_on():
    assert (
        len(set(speech_timing.NAMING_QUESTIONS) - set(question_templates.NAMING_QUESTIONS))
        == len(speech_timing.NAMING_QUESTIONS) / 2
    )


def test_evaluation_shows_a_held_back_example_as_training_would(photographed):
    dataset = open_dataset(DatasetSettings(kind="synthesized", path=str(photographed.folder)))
    example = next(e for e in photographed.examples if e.split == "test" and len(e.noisy) == 3)
    assert set(dataset.names()) == {e.id for e in photographed.examples if e.split == "test"}
    take = dataset.take(example.id, None)
    builder = QueryBuilder.pick({"lead_s": 0, "head_motion": "ignore", "keyframes": 16})
    (query,) = recording_queries(take.recording, [take.questions[0][0]], builder)
    pairs = zip(
        select_gaze_views(query, "keyframes"), photographed.sights(example.noisy), strict=True
    )
    for asked, trained in pairs:
        assert asked.frame.data == trained.frame.data
        assert np.allclose(*(render_heatmap(s, 64, 64, 0.04) for s in (asked, trained)), atol=0.05)


@pytest.mark.parametrize(
    ("source", "flags", "message"),
    [
        ("images", [], "expected a folder with COCO's instances.json"),
        ("", ["--leave-out", "clok"], "Did you mean 'clock'?"),
        ("", ["--leave-out", "clock,cup"], "no photograph of the train split shows two kinds"),
    ],
)
def test_a_source_that_cannot_serve_is_refused(capfd, coco, tmp_path, source, flags, message):
    status, _, messages = run(capfd, "synthesize", coco / source, "--out", tmp_path, *flags)
    assert status == 2 and message in messages
