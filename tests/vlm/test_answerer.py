"""How a reply is streamed, cut, timed and cancelled, and how reasoning is kept out of it."""

from dataclasses import replace

import pytest

from gaze_core.language import first_sentences
from gaze_core.records import Status
from gaze_vlm.answerer import answer
from gaze_vlm.models.interface import Model, Usage
from gaze_vlm.preset import PRESETS, read_preset
from gaze_vlm.settings import MethodSettings
from making import quadrants, query_about, save_checkpoint

QUERY = query_about(quadrants())
ROI = MethodSettings("roi")


class ScriptedModel(Model):
    """Generates the next of `replies` on each call, with a token boundary at each "|"."""

    def __init__(self, preset, *replies):
        self.preset, self.replies, self.reply_starts = preset, list(replies), []

    def generate(self, model_input, max_new_tokens, on_token, cancelled):
        self.reply_starts.append(model_input.reply_start)
        tokens = self.replies.pop(0).split("|")
        all(on_token("".join(tokens[:count])) for count in range(1, len(tokens) + 1))
        return Usage()


@pytest.fixture(scope="module")
def glarify(qwen, tmp_path_factory):
    checkpoint = save_checkpoint(tmp_path_factory.mktemp("checkpoint"), qwen, reasons=True)
    return MethodSettings("glarify", checkpoint=checkpoint, max_reasoning_tokens=8)


def test_an_answer_streams_and_stops_when_cancelled(qwen):
    streamed, settings = [], replace(ROI, max_new_tokens=200, max_sentences=0)
    outcome = answer(QUERY, qwen, settings, streamed.append, lambda: len(streamed) == 3)
    assert outcome.status is Status.CANCELLED
    assert len(streamed) == 3
    assert outcome.text == streamed[-1]
    assert outcome.generated_tokens < 20


def test_a_broken_frame_is_a_named_failure(qwen):
    frame = QUERY.keyframe.frame
    broken = replace(QUERY.keyframe, frame=replace(frame, data=frame.data[:700]))
    outcome = answer(replace(QUERY, keyframes=(broken,)), qwen, ROI)
    assert (outcome.status, outcome.failure) == ("failed", "bad_query")
    assert "is broken" in outcome.detail


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("A cup. It", "A cup."),
        ("A cup.", None),
        ("Dr. J. Smith of St. Ives, 2.5 km. So", "Dr. J. Smith of St. Ives, 2.5 km."),
        ("No. It is", "No."),
        ("This is a TV. It", "This is a TV."),
        ("It says 42. It", "It says 42."),
        ("1. A cup", None),
        ("By Turner, c. ", None),
        ("It weighs approx. two grams. It", "It weighs approx. two grams."),
        ("A cup.\nit", "A cup."),
        ("Sure! Of course. A cup. It", "Sure! Of course. A cup."),
        ("Surely! A cup. It", "Surely!"),
    ],
)
def test_an_answer_ends_at_a_sentence_not_at_any_full_stop(text, first):
    assert first_sentences(text, 1) == first


@pytest.mark.parametrize(
    ("question", "reply", "text"),
    [
        ("Describe this.", "This is" + " a cup and saucer with" * 12, "This is a cup and saucer."),
        ("Describe this.", "A tray with" + " a cup," * 30, "A tray with a cup."),
        ("Describe this.", "A hat" + " on the left and" * 15, "A hat on the left."),
        ("Describe this.", "A very, very, very big cat.", "A very, very, very big cat."),
        (
            "Describe this.",
            "A red cup and a red cup and a pot.",
            "A red cup and a red cup and a pot.",
        ),
        ("What does this say?", "Go team go team go team go.", "Go team go team go team go."),
    ],
)
def test_a_reply_that_loops_ends_after_its_first_round(question, reply, text):
    model = ScriptedModel(read_preset(PRESETS["smolvlm-256m"]), reply.replace(" ", "| "))
    outcome = answer(query_about(quadrants(), question=question), model, ROI)
    assert outcome.text.endswith(text)
    assert outcome.generated_tokens < 20
    assert not outcome.notices


def test_the_first_word_is_timed_at_the_first_text_and_not_at_blank_tokens(qwen, monkeypatch):
    tokens = []
    monkeypatch.setattr("time.perf_counter", lambda: len(tokens))  # Each token takes a second.
    model = ScriptedModel(qwen.preset, " |\n|A| cat")
    timings_ms = answer(QUERY, model, ROI, on_token=lambda: tokens.append(1)).timings_ms
    assert timings_ms["first_token"] == 1000
    assert timings_ms["first_word"] == 3000
    assert timings_ms["total"] == 4000


@pytest.mark.parametrize(("reply", "notices"), [("A| cat| on| a", 1), ("A| cat|.", 0)])
def test_an_answer_that_the_length_limit_cuts_says_so(qwen, reply, notices):
    outcome = answer(QUERY, ScriptedModel(qwen.preset, reply), replace(ROI, max_new_tokens=3))
    assert len([each for each in outcome.notices if "max_new_tokens" in each]) == notices


@pytest.mark.parametrize("method", ["foveated", "referent", "full", "roi", "two_scale"])
def test_every_method_begins_a_name_with_the_same_words(method):
    model = ScriptedModel(read_preset(PRESETS["smolvlm-256m"]), " apple|.")
    assert answer(QUERY, model, MethodSettings(method, fit="gaze")).text == "That's an apple."


def test_an_empty_answer_fails_and_has_no_first_word(qwen):
    outcome = answer(QUERY, ScriptedModel(qwen.preset, " "), ROI)
    assert outcome.status is Status.FAILED
    assert "first_word" not in outcome.timings_ms


@pytest.mark.parametrize(
    ("replies", "reasoning"),
    [
        (["Gaze.| Mostly| cat.|\n|Answer|:| A| cat.| It| sleeps."], "Gaze. Mostly cat."),
        (["Gaze:| cat.", " A| cat."], "Gaze: cat."),
        (["cat,|" * 50, " A| cat."], "cat," * 8),
    ],
    ids=["as trained", "stops before the answer", "never stops"],
)
def test_only_the_answer_is_streamed_however_the_reasoning_ends(qwen, glarify, replies, reasoning):
    model, streamed = ScriptedModel(qwen.preset, *replies), []
    outcome = answer(QUERY, model, glarify, streamed.append)
    assert streamed == ["A", "A cat."]
    assert outcome.text == "A cat."
    assert outcome.reasoning == reasoning
    assert model.reply_starts[1:] == [f"{reasoning}\nAnswer:"] * (len(replies) - 1)


def test_cancelling_stops_the_reasoning(qwen, glarify):
    tokens = []
    outcome = answer(
        QUERY, qwen, glarify, cancelled=lambda: len(tokens) == 2, on_token=lambda: tokens.append(1)
    )
    assert outcome.status is Status.CANCELLED
    assert outcome.text == ""
    assert outcome.generated_tokens == 2
