"""A compact recording is small, and its questions replay to the same pixels."""

from types import SimpleNamespace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from gaze_core.camera import Camera
from gaze_core.clock import to_ns
from gaze_core.images import frame_from_rgb
from gaze_core.records import Hearing, HearingState, Utterance
from gaze_lab.offline import recording_queries
from gaze_tracker.queries import QueryBuilder
from gaze_tracker.recordings.frame_compactor import FrameCompactor
from making import asked, stare, texture

SCENE = texture(900, 240)
FRAMES = [frame_from_rgb(to_ns(n / 15 + 0.01), np.roll(SCENE, n, 1)) for n in range(15 * 26)]


def compacted(question, late_s, spoken):
    compactor, kept = FrameCompactor(1.0), []
    news = [(question.end_ns + to_ns(late_s), question)]
    if spoken:
        begun = Hearing(HearingState.SPEAKING, Utterance(question.start_ns, question.start_ns, ""))
        news.insert(0, (question.start_ns + to_ns(late_s), begun))
    for frame in FRAMES:
        while news and news[0][0] < frame.stamp_ns:
            _, heard = news.pop(0)
            kept += (
                compactor.add_question(heard) if heard is question else compactor.hear(heard) or []
            )
        kept += compactor.add_frame(frame, frame.stamp_ns)
    return [each.frame for each in kept + compactor.flush()]


def query_of(frames, question):
    gaze = stare(0, 26, 0.5, 0.5, 50)
    recording = SimpleNamespace(camera=Camera(900, 240), frames=lambda: frames, gaze=lambda: gaze)
    return next(recording_queries(recording, [question], QueryBuilder()))


@settings(max_examples=8)
@given(st.floats(2, 9), st.floats(0.5, 11), st.floats(-0.3, 5))
def test_a_long_question_heard_late_keeps_its_frames_exactly(start_s, length_s, late_s):
    question = asked(start_s, start_s + length_s)
    frames = compacted(question, late_s, spoken=True)
    whole, compact = query_of(FRAMES, question), query_of(frames, question)
    assert [e.frame for e in compact.keyframes] == [e.frame for e in whole.keyframes]
    assert compact.referents == whole.referents and compact.regions == whole.regions
    assert [e.stamp_ns for e in frames] == sorted({e.stamp_ns for e in frames})


def test_away_from_a_typed_question_there_are_five_small_frames_a_second():
    frames = compacted(asked(10, 11), 0.1, spoken=False)
    exact = [each for each in frames if each.width_px == 900]
    assert 20 <= len(exact) <= 23 and all(each in FRAMES for each in exact)
    assert sum(each.stamp_ns > to_ns(16) for each in frames) == 50
    assert {each.width_px for each in frames} == {640, 900}
