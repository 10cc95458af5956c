"""A compact recording is small, and its questions replay to the same pixels."""

from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaze_core import images
from gaze_core.camera import Camera
from gaze_core.clock import to_ns
from gaze_core.records import Hearing, HearingState, Utterance
from gaze_lab.offline import recording_queries
from gaze_tracker.queries import QueryBuilder
from gaze_tracker.recordings.frame_compactor import FrameCompactor
from making import asked, stare, texture


@pytest.fixture(scope="module")
def originals():
    """26 seconds of panning at 15 Hz. Each frame's thumbnail is made once for all the tests."""
    scene = texture(900, 240)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(images, "thumbnail_frame", cache(images.thumbnail_frame))
        yield [
            images.frame_from_rgb(to_ns(index / 15 + 0.01), np.roll(scene, index, 1))
            for index in range(15 * 26)
        ]


def compact(frames, question, delay_s, spoken):
    """The frames that are written when messages about the question arrive `delay_s` late."""
    compactor, written = FrameCompactor(1.0), []
    messages = [(question.end_ns + to_ns(delay_s), question)]
    if spoken:
        onset = Hearing(HearingState.SPEAKING, Utterance(question.start_ns, question.start_ns, ""))
        messages.insert(0, (question.start_ns + to_ns(delay_s), onset))
    for frame in frames:
        while messages and messages[0][0] < frame.stamp_ns:
            _, message = messages.pop(0)
            if message is question:
                written += compactor.add_question(message)
            else:
                compactor.add_hearing(message)
        written += compactor.add_frame(frame, frame.stamp_ns)
    return [received.frame for received in written + compactor.flush()]


def replay(frames, question):
    gaze = stare(0, 26, 0.5, 0.5, 50)
    recording = SimpleNamespace(camera=Camera(900, 240), frames=lambda: frames, gaze=lambda: gaze)
    return next(recording_queries(recording, [question], QueryBuilder()))


@settings(max_examples=8)
@given(st.floats(2, 9), st.floats(0.5, 11), st.floats(-0.3, 5))
@pytest.mark.long
def test_a_long_question_transcribed_late_keeps_its_original_frames(
    originals, start_s, duration_s, delay_s
):
    question = asked(start_s, start_s + duration_s)
    frames = compact(originals, question, delay_s, spoken=True)
    expected, query = replay(originals, question), replay(frames, question)
    assert [k.frame for k in query.keyframes] == [k.frame for k in expected.keyframes]
    assert query.referents == expected.referents
    assert query.regions == expected.regions
    assert [frame.stamp_ns for frame in frames] == sorted({frame.stamp_ns for frame in frames})


def test_away_from_a_typed_question_there_are_five_thumbnails_a_second(originals):
    frames = compact(originals, asked(10, 11), 0.1, spoken=False)
    full_size = [frame for frame in frames if frame.width_px == 900]
    assert 20 <= len(full_size) <= 23
    assert all(frame in originals for frame in full_size)
    assert sum(frame.stamp_ns > to_ns(16) for frame in frames) == 50
    assert {frame.width_px for frame in frames} == {640, 900}
