"""Echo rejection, barge-in, the wake phrase, push-to-talk, and speaking answers by sentence."""

import numpy as np
import pytest

from gaze_core.clock import to_ns, to_s
from gaze_core.records import Answer, AudioChunk, Status
from making import asked, said
from speech.settings import SpeechSettings
from speech.tts.sentence_aggregator import SentenceAggregator
from speech.turns.addressee_filter import AddresseeFilter
from speech.turns.push_to_talk import PushToTalkGate

ANSWER = "The main object is a cup of coffee, which is placed on a saucer. What is it for?"


def outcome(addressee_filter, transcript):
    """The question's text, "barge-in" if the transcript only stops the voice, or else None."""
    barges_in = addressee_filter.is_barge_in(transcript)
    question = addressee_filter.take_question(transcript)
    return question.text if question else "barge-in" if barges_in else None


@pytest.mark.parametrize(
    ("transcript", "expected"),
    [
        (ANSWER, None),
        ("The main object is a cap of coffee, which is placed on a sorcerer?", None),
        ("Source, sir.", None),
        ("The main object is a cup of... Stop!", "Stop!"),
        ("The main object is a cup of... No, don't!", "No, don't!"),
        ("The main object is a cup. What is this? placed on a saucer.", "What is this?"),
        ("What colour is the saucer?", "What colour is the saucer?"),
    ],
)
def test_during_playback_only_the_wearers_words_count(transcript, expected):
    addressee_filter = AddresseeFilter(SpeechSettings())
    addressee_filter.add_playback(asked(10, 15, ANSWER))
    assert outcome(addressee_filter, said(10, transcript)) == expected


@pytest.mark.parametrize(
    ("transcript", "barges_in"),
    [
        ("This is a kettle. What is this?", False),
        ("This is a kettle. What is it, Joseph?", False),
        ("What is this? This is a cat.", True),
        ("This is a kettle. Where is the door?", True),
        ("This is a... Stop!", True),
        ("This is a kettle. What is it that you're doing?", False),
    ],
)
def test_a_hallucinated_end_to_the_echo_is_not_a_barge_in(transcript, barges_in):
    addressee_filter = AddresseeFilter(SpeechSettings())
    addressee_filter.add_playback(asked(10, 15, "This is a kettle. What is it used for?"))
    assert addressee_filter.is_partial_barge_in(said(10, transcript)) == barges_in


def test_after_playback_the_wearer_may_repeat_its_words():
    addressee_filter = AddresseeFilter(SpeechSettings())
    addressee_filter.add_playback(asked(10, 15, ANSWER))
    assert outcome(addressee_filter, said(16, "What is it for?")) == "What is it for?"
    assert outcome(addressee_filter, said(18, "Okay, thank you.")) == "Okay, thank you."


def test_a_yes_right_after_a_proposals_echo_is_heard():
    addressee_filter = AddresseeFilter(SpeechSettings())
    addressee_filter.add_playback(asked(10, 11.2, "Pick up the cup?"))
    assert outcome(addressee_filter, said(10, "Pick up the cup? Yes.")) == "Yes."


@pytest.mark.parametrize(
    ("listen", "addressed"), [("open", False), ("wake_phrase", True), ("push_to_talk", True)]
)
def test_speech_after_the_wake_phrase_or_the_button_is_marked_as_addressed(listen, addressed):
    addressee_filter = AddresseeFilter(SpeechSettings(listen=listen))
    assert addressee_filter.take_question(said(0, "Hey glasses, nice day.")).addressed is addressed


def test_once_a_late_robot_has_been_heard_the_wearer_may_reply_in_its_words():
    addressee_filter = AddresseeFilter(SpeechSettings())
    addressee_filter.add_playback(asked(10, 20, "The kettle or the toaster?"))
    assert outcome(addressee_filter, said(12, "The kettle or the toaster?")) is None
    assert outcome(addressee_filter, said(15, "The kettle.")) == "The kettle."


@pytest.mark.parametrize(
    ("played", "heard"),
    [
        ([ANSWER], ["The main object is a cup of coffee, which is placed", "on a saucer."]),
        (["Is it the kettle?"] * 2, ["Is it the kettle?"] * 2),
    ],
)
def test_echo_is_expected_until_all_that_was_played_has_been_heard(played, heard):
    addressee_filter = AddresseeFilter(SpeechSettings())
    for sentence in played:
        addressee_filter.add_playback(asked(10, 30, sentence))
    assert outcome(addressee_filter, said(12, heard[0])) is None
    assert outcome(addressee_filter, said(20, heard[1])) is None


def test_only_what_follows_the_wake_phrase_is_a_question():
    addressee_filter = AddresseeFilter(SpeechSettings(listen="wake_phrase"))
    question = addressee_filter.take_question(said(0, "So, hey, Glass's, what is this?"))
    assert question.text == "what is this?"
    assert to_s(question.start_ns) == pytest.approx(0.9)
    talk = [
        (5, "What is this?", None),
        (7, "Where are my glasses?", None),
        (10, "Hey glasses.", "barge-in"),
        (12, "What is that?", "What is that?"),
        (14, "And you, Maria?", None),
        (20, "Hey glasses.", "barge-in"),
        (30, "Too late.", None),
    ]
    for start_s, text, expected in talk:
        assert outcome(addressee_filter, said(start_s, text)) == expected, text


def test_push_to_talk_passes_audio_while_pressed_and_then_ends_the_stream():
    gate, passed = PushToTalkGate(), []
    for tenth in range(12):
        gate.pressed = 2 <= tenth < 5
        passed.append(gate.filter_chunk(AudioChunk(to_ns(tenth / 10), 100, np.zeros(10, np.int16))))
    states = ["blocked" if not chunk else "last" if chunk.last else "passed" for chunk in passed]
    assert states == ["blocked"] * 2 + ["passed"] * 5 + ["last"] + ["blocked"] * 4


def test_each_sentence_is_spoken_once_as_soon_as_it_is_complete():
    aggregator = SentenceAggregator()

    def sentences(query_id, status, text):
        return [sentence.text for sentence in aggregator.add(Answer(query_id, 0, "", status, text))]

    assert sentences("q1", Status.PARTIAL, "It is Dr. Who.") == []
    assert sentences("q1", Status.PARTIAL, "It is Dr. Who. He") == ["It is Dr. Who."]
    assert sentences("q1", Status.ANSWERED, "It is Dr. Who. He runs. Fast") == ["He runs.", "Fast"]
    assert sentences("q1", Status.PARTIAL, "It is Dr. Who. He runs. F") == []
    assert sentences("q2", Status.PARTIAL, "One. Two") == ["One."]
    aggregator.hush()
    assert sentences("q2", Status.ANSWERED, "One. Two.") == []
    assert sentences("q3", Status.FAILED, "") == ["Sorry, I could not answer that."]
    assert sentences("q4", Status.CANCELLED, "One. Two") == []
