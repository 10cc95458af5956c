"""Pointing words, and the kinds of question."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaze_core.language import asks_for_a_name, is_about_the_scene, pointing_words, refers_back
from gaze_sim.wearer.speech_timing import NAMING_QUESTIONS
from making import asked, said


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("What is THIS?", ["this"]),
        ("That’s odd, what is it?", ["that"]),
        ("Is this bigger than that?", ["this", "that"]),
        ("What is this thing that moves?", ["this"]),
        ("What is over there?", ["there"]),
        ("Put that there.", ["that", "there"]),
        ("Could you move this one over here?", ["this", "here"]),
        ("What is that over there?", ["that"]),
        ("Does this go there?", ["this"]),
        ("Was ist das?", []),
    ],
)
def test_each_object_referred_to_has_one_pointing_word(text, words):
    assert [word.text for word in pointing_words(said(0, text))] == words


@given(st.text(max_size=30) | st.sampled_from(NAMING_QUESTIONS), st.floats(0, 5))
def test_untimed_words_fall_within_their_question(text, length_s):
    question = asked(2, 2 + length_s, text + " and this")
    assert all(
        question.start_ns <= word.start_ns <= question.end_ns for word in pointing_words(question)
    )


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        *[(text, "name") for text in (*NAMING_QUESTIONS, "What is it?")],
        ("Where am I?", "scene"),
        ("Describe this room.", "scene"),
        ("Is there a dog anywhere around here?", "scene"),
        ("And what is it for?", "follow-up"),
        ("Why?", "follow-up"),
        ("Put it there.", None),
        ("What is this for?", None),
        ("Does it fit in that?", None),
        ("Would this suit the room?", None),
    ],
)
def test_a_question_is_of_one_kind_at_most(text, kind):
    tests = {"name": asks_for_a_name, "scene": is_about_the_scene, "follow-up": refers_back}
    assert [name for name, test in tests.items() if test(text)] == [kind] * bool(kind)
