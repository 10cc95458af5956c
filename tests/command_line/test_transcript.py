"""What the terminal shows of questions and answers."""

from askgaze.transcript import Transcript
from gaze_core.records import Answer, Status


def cup(text="A cup."):
    timings_ms = {"first_token": 200, "waited": 4000, "first_word": 5040}
    return Answer("q1", 7, "What is this?", Status.ANSWERED, text, timings_ms=timings_ms)


def test_the_time_shown_is_the_wearers_wait_and_not_the_models(capsys):
    Transcript().print_answer(cup())
    assert "first word 5.0 s after the question ended" in capsys.readouterr().out


def test_a_question_is_printed_once_even_if_its_answer_arrives_first(capsys):
    transcript = Transcript()
    transcript.print_answer(cup())
    transcript.print_question(7, "What is this?")
    assert capsys.readouterr().out.splitlines()[:-1] == ["Q: What is this?", "A: A cup."]


def test_a_models_text_cannot_control_the_terminal(capsys):
    Transcript().print_answer(cup("A\x1b[2J\ncup."))
    assert "A: A [2J cup.\n" in capsys.readouterr().out
