import numpy as np
import pytest

from gaze_core.clock import to_ns, to_s
from gaze_core.records import Answer, AudioChunk, Status
from making import asked, said
from speech.settings import SpeechSettings
from speech.tts.sentence_aggregator import SentenceAggregator
from speech.turns.addressee_filter import AddresseeFilter
from speech.turns.push_to_talk import PushToTalkGate

OURS = "The main object is a cup of coffee, which is placed on a saucer. What is it for?"


def outcome(attention, heard):
    interrupts, question = attention.interrupts(heard), attention.question_in(heard)
    return question.text if question else "hush" if interrupts else None


@pytest.mark.parametrize(
    ("heard", "expected"),
    [
        (OURS, None),
        ("The main object is a cap of coffee, which is placed on a sorcerer?", None),
        ("Source, sir.", None),
        ("The main object is a cup of... Stop!", "hush"),
        ("The main object is a cup. What is this? placed on a saucer.", "What is this?"),
        ("What colour is the saucer?", "What colour is the saucer?"),
    ],
)
def test_over_its_own_voice_only_the_wearers_words_count(heard, expected):
    attention = AddresseeFilter(SpeechSettings())
    attention.add_playback(asked(10, 15, OURS))
    assert outcome(attention, said(10, heard)) == expected


@pytest.mark.parametrize(
    ("heard", "interrupts"),
    [
        ("This is a kettle. What is this?", False),
        ("This is a kettle. What is it, Joseph?", False),
        ("What is this? This is a cat.", True),
        ("This is a kettle. Where is the door?", True),
        ("This is a... Stop!", True),
    ],
)
def test_a_made_up_end_to_its_own_unfinished_sentence_does_not_hush_it(heard, interrupts):
    attention = AddresseeFilter(SpeechSettings())
    attention.add_playback(asked(10, 15, "This is a kettle. What is it used for?"))
    assert attention.interrupts_so_far(said(10, heard)) == interrupts


def test_once_it_is_quiet_the_wearer_may_repeat_its_words():
    attention = AddresseeFilter(SpeechSettings())
    attention.add_playback(asked(10, 15, OURS))
    assert outcome(attention, said(16, "What is it for?")) == "What is it for?"
    assert outcome(attention, said(18, "Okay, thank you.")) == "hush"


def test_only_what_follows_the_wake_phrase_is_a_question():
    attention = AddresseeFilter(SpeechSettings(listen="wake_phrase"))
    question = attention.question_in(said(0, "So, hey, Glass's, what is this?"))
    assert (question.text, to_s(question.start_ns)) == ("what is this?", pytest.approx(0.9))
    talk = [
        (5, "What is this?", None),
        (7, "Where are my glasses?", None),
        (10, "Hey glasses.", "hush"),
        (12, "What is that?", "What is that?"),
        (14, "And you, Maria?", None),
        (20, "Hey glasses.", "hush"),
        (30, "Too late.", None),
    ]
    assert [outcome(attention, said(at, text)) for at, text, _ in talk] == [e[2] for e in talk]


def test_the_button_passes_sound_while_it_is_down_and_then_ends_it():
    button, filter_chunk = PushToTalkGate(), []
    for tenth in range(12):
        button.pressed = 2 <= tenth < 5
        filter_chunk.append(
            button.filter_chunk(AudioChunk(to_ns(tenth / 10), 100, np.zeros(10, np.int16)))
        )
    assert [each and each.last for each in filter_chunk] == [None] * 2 + [False] * 5 + [True] + [
        None
    ] * 4


def test_each_sentence_is_said_once_as_soon_as_it_is_whole():
    script = SentenceAggregator()

    def lines(name, status, text):
        return [line.text for line in script.add(Answer(name, 0, "", status, text))]

    assert lines("q1", Status.PARTIAL, "It is Dr. Who.") == []
    assert lines("q1", Status.PARTIAL, "It is Dr. Who. He") == ["It is Dr. Who."]
    assert lines("q1", Status.ANSWERED, "It is Dr. Who. He runs. Fast") == ["He runs.", "Fast"]
    assert lines("q1", Status.PARTIAL, "It is Dr. Who. He runs. F") == []
    assert lines("q2", Status.PARTIAL, "One. Two") == ["One."]
    script.hush()
    assert lines("q2", Status.ANSWERED, "One. Two.") == []
    assert lines("q3", Status.FAILED, "") == ["Sorry, I could not answer that."]
    assert lines("q4", Status.CANCELLED, "One. Two") == []
