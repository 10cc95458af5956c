"""The time from the end of a question to its answer's first word, live and in replays."""

import pytest

from gaze_core.clock import to_ns
from gaze_core.records import Answer, Status
from gaze_tracker.sync.first_word_timer import FirstWordTimer
from making import asked

NOW_S = 1_000_000


def play(timer, stamps_s, arrival_s):
    """Feed gaze at 100 Hz between two stamps. `arrival_s` maps a stamp to its wall-clock time."""
    for step in range(round(stamps_s[0] * 100), round(stamps_s[1] * 100)):
        timer.add_arrival("gaze", to_ns(step / 100), to_ns(arrival_s(step / 100)))


def wait_s(timer, at_s, text="A cup", status=Status.PARTIAL):
    """The `first_word` timing of an answer that arrives at `at_s`, or None if it has none."""
    answer = timer.timed(Answer("q1", 0, "What is this?", status, text), to_ns(at_s))
    return answer.timings_ms["first_word"] / 1000 if answer.timings_ms else None


def test_live_the_wait_counts_from_the_end_of_speech_and_includes_the_network():
    timer = FirstWordTimer()
    play(timer, (NOW_S, NOW_S + 4), lambda stamp_s: stamp_s + 0.3)
    timer.start("q1", asked(NOW_S + 1, NOW_S + 2), to_ns(NOW_S + 4))
    assert wait_s(timer, NOW_S + 7) == pytest.approx(5)


@pytest.mark.parametrize("speed", [0.5, 1, 10])
def test_in_a_replay_the_wait_counts_from_when_playback_reached_the_questions_end(speed):
    timer = FirstWordTimer()
    play(timer, (0, 4), lambda stamp_s: NOW_S + stamp_s / speed)
    timer.start("q1", asked(1, 2), to_ns(NOW_S + 4 / speed))
    assert wait_s(timer, NOW_S + 2 / speed + 18) == pytest.approx(18)


def test_in_a_looping_bag_the_wait_counts_from_the_current_loop():
    timer = FirstWordTimer()
    play(timer, (0, 4), lambda stamp_s: NOW_S + stamp_s)
    play(timer, (0, 3), lambda stamp_s: NOW_S + 4 + stamp_s)
    timer.start("q1", asked(1, 2), to_ns(NOW_S + 7))
    assert wait_s(timer, NOW_S + 8) == pytest.approx(2)


def test_a_question_typed_while_the_streams_are_stalled_counts_from_the_typing():
    timer, question = FirstWordTimer(), asked(2, 3)
    play(timer, (0, 3.01), lambda stamp_s: NOW_S + stamp_s)
    timer.add_typed(question, to_ns(NOW_S + 60))
    timer.start("q1", question, to_ns(NOW_S + 60.1))
    assert wait_s(timer, NOW_S + 61) == pytest.approx(1)


def test_only_the_first_text_ends_the_wait_and_the_final_answer_keeps_it():
    timer = FirstWordTimer()
    timer.start("q1", asked(1, 2), to_ns(NOW_S))
    assert wait_s(timer, NOW_S + 1, text="") is None
    assert wait_s(timer, NOW_S + 2) == pytest.approx(2)
    assert wait_s(timer, NOW_S + 9, "A cup of tea.", Status.ANSWERED) == pytest.approx(2)
