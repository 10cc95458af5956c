"""The order in which a replay publishes a recording."""

from types import SimpleNamespace

import pytest

from gaze_core.clock import to_ns
from gaze_core.errors import InputError
from gaze_tracker.recordings.schedule import Schedule
from making import asked, frames, stare


def recording(frames, gaze):
    return SimpleNamespace(
        frames=lambda: iter(frames), gaze=lambda: iter(gaze), audio=lambda: iter(())
    )


def play(schedule):
    while (due_ns := schedule.next_due_ns()) is not None:
        yield due_ns, schedule.pop()


def test_streams_are_merged_by_time_and_a_question_is_due_when_it_ends():
    video, gaze, question = frames(0, 1, 10), stare(0, 1, 0.5, 0.5), asked(0.2, 0.503)
    played = list(play(Schedule(recording(video, gaze), [question])))
    assert len(played) == len(video) + len(gaze) + 1
    assert [due_ns for due_ns, _ in played] == sorted(due_ns for due_ns, _ in played)
    assert (to_ns(0.503), question) in played


def test_a_question_after_the_recordings_end_is_not_waited_for():
    *_, (due_ns, last) = play(Schedule(recording(frames(0, 1, 10), []), [asked(60, 61)]))
    assert last == asked(60, 61)
    assert due_ns <= to_ns(1)


def test_a_broken_stream_is_reported_once_and_the_others_play_on():
    def video():
        yield from frames(0, 0.2, 10)
        raise InputError("The video is cut short.")

    gaze = stare(0, 1, 0.5, 0.5)
    schedule, played = Schedule(recording(video(), gaze), []), []
    with pytest.raises(InputError, match="cut short"):
        played.extend(play(schedule))
    played.extend(play(schedule))
    assert len(played) == 2 + len(gaze)
