"""Programs written against release 0.1.0's public Python names still run."""

import json
from pathlib import Path

import pytest

from gaze_core.errors import InputError
from gaze_core.images import read_photograph
from gaze_core.records import Answer, Box, Frame, GazeSample, Query, Referent, Utterance, Word
from gaze_lab.offline import photograph_query, recording_queries
from gaze_tracker.queries import QueryBuilder
from gaze_tracker.recordings.source import open_recording
from gaze_vlm.answerer import answer
from gaze_vlm.models.loading import load_model
from gaze_vlm.settings import MethodSettings, ModelSettings

pytestmark = pytest.mark.usefixtures("released_files")

SECOND_NS = 10**9


def query_about_the_red_square():
    photograph = read_photograph(path=Path("coco/images/000000000000.jpg"))
    gaze = [GazeSample(stamp_ns=0, x=0.2, y=0.25, valid=True, confidence=0.9)]
    builder = QueryBuilder.pick(values={"fov_deg": 70})
    return photograph_query(
        photograph=photograph, gaze=gaze, question="What is this?", builder=builder
    )


def test_a_program_builds_a_query_from_a_photograph():
    query = query_about_the_red_square()
    assert isinstance(query, Query)
    assert (query.id, query.utterance.text, query.gaze_status) == ("q1", "What is this?", "ok")

    frame = query.keyframe.frame
    assert isinstance(frame, Frame)
    assert (frame.width_px, frame.height_px) == (160, 120)

    (region,) = query.regions
    assert isinstance(region, Box)
    assert region.x0 < 32 < region.x1
    assert region.y0 < 30 < region.y1

    (referent,) = query.referents
    assert isinstance(referent, Referent)
    assert referent.points == (pytest.approx((0.2, 0.25)),)


def test_a_program_asks_its_own_timed_question_about_a_recording():
    recording = open_recording(values={"recording": "converted-bag"})
    start_ns = recording.start_ns + 4 * SECOND_NS
    end_ns = start_ns + SECOND_NS // 2
    words = (Word(text="This?", start_ns=start_ns, end_ns=end_ns),)
    question = Utterance(start_ns=start_ns, end_ns=end_ns, text="This?", words=words)
    (query,) = recording_queries(
        recording=recording, utterances=[question], builder=QueryBuilder.pick({"keyframes": 2})
    )
    assert query.utterance == question
    assert len(query.keyframes) == 2
    assert query.referents[0].points[0] == pytest.approx((0.8, 16 / 60), abs=0.01)


def test_a_program_loads_a_model_and_streams_an_answer():
    method = MethodSettings(method="roi", max_new_tokens=3)
    settings = ModelSettings(model="preset.yaml", device="cpu")
    model = load_model(settings=settings, warm=False, method=method, server=None)
    query, texts, tokens = query_about_the_red_square(), [], []
    result = answer(
        query=query,
        model=model,
        settings=method,
        on_text=texts.append,
        cancelled=lambda: False,
        given=None,
        on_token=lambda: tokens.append(None),
    )
    assert isinstance(result, Answer)
    assert (result.query_id, result.status, result.failure) == ("q1", "answered", "")
    assert result.text.startswith("The main object is a ")
    assert texts[-1] == result.text
    assert len(tokens) == result.generated_tokens
    assert result.visual_tokens == 4
    assert json.dumps(result.regions) == json.dumps(query.regions)
    assert answer(query, model, method, cancelled=lambda: True).status == "cancelled"


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: read_photograph(Path("absent.jpg")), r"absent\.jpg"),
        (lambda: open_recording({"recording": "absent"}), r"\babsent\b"),
        (lambda: QueryBuilder.pick({"fov_deg": 500}), r"\bfov_deg\b"),
        (lambda: MethodSettings(method="crop"), r"\bmethod\b"),
    ],
    ids=["image", "recording", "range", "choice"],
)
def test_a_program_catches_bad_input_as_input_error(call, words):
    with pytest.raises(InputError, match=words):
        call()
