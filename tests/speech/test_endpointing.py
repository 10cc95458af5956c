"""When a turn ends, and what is said of it before then."""

import numpy as np
import pytest

from gaze_core.clock import to_s
from gaze_core.records import AudioChunk
from speech.asr.transcriber import Transcriber
from speech.asr.word_timestamps import token_starts, words_of
from speech.settings import SpeechSettings
from speech.tts.piper_tts import PiperTts
from speech.turns.turn_completion import endpoint_silence_s

WHOLE = [
    "What is this?", "What’s that?", "Can you tell me what this is?", "What is it made of?",
    "What is this for?", "What am I looking at?", "Is this bigger than that?", "Where am I?",
    "What does this do?", "How do I use this?", "That looks odd, what is it?", "Is this on?",
    "What colour is this?", "How big is that?", "What is that thing over there?",
]  # fmt: skip
BROKEN_OFF = [
    "What is?", "What is the?", "Is this?", "Is this bigger than?", "What does this?", "Um.",
    "Can you tell me?", "What is the name of?", "What colour?", "How many?", "This thing here,",
    "Can you tell me what this?", "What is this and...", "Is this bigger?", "How do I?",
]  # fmt: skip
UNCLEAR = ["Describe this.", "Stop.", "Really?", "What is the name?"]


@pytest.mark.parametrize(("texts", "wait_s"), [(WHOLE, 0.2), (BROKEN_OFF, 1.5), (UNCLEAR, 0.5)])
def test_the_words_say_how_long_to_wait(texts, wait_s):
    assert [each for each in texts if endpoint_silence_s(each, SpeechSettings()) != wait_s] == []


def test_other_languages_get_the_usual_wait():
    assert endpoint_silence_s("Was ist das?", SpeechSettings(language="de")) == 0.5


def listen(parts, size=441, **settings):
    """Each part is words or seconds of silence. It gives all that was told, and when."""
    voice, told = PiperTts(), []
    sound = np.concatenate(
        [
            voice.say(each).samples if isinstance(each, str) else np.zeros(int(each * 22050), "i2")
            for each in parts
        ]
    )
    transcriber = Transcriber(
        SpeechSettings(**settings), lambda each: told.append((each.state, each.utterance, now_ns))
    )
    for at in range(0, len(sound), size):
        chunk = AudioChunk(at * 10**9 // 22050, 22050, sound[at : at + size])
        now_ns = chunk.end_ns
        told += [("asked", each, now_ns) for each in transcriber.add(chunk)]
    return told


def test_a_whole_question_is_drafted_at_its_pause_and_ends_early():
    (_, onset, _), *_, (state, draft, drafted_ns), (_, asked, ended_ns) = listen(
        [0.5, "What is this?", 1]
    )
    assert state == "paused" and draft == asked and onset.start_ns == asked.start_ns
    assert to_s(drafted_ns - asked.end_ns) < 0.15 < to_s(ended_ns - asked.end_ns) < 0.3


def test_a_pause_in_mid_sentence_ends_nothing_however_the_sound_is_cut():
    parts = [0.5, "What is the name of,", 0.8, "that thing?", 1]
    small, large = (
        [each for state, each, _ in listen(parts, size) if state == "asked"]
        for size in (441, 44100)
    )
    assert [each.text.lower()[:-1] for each in small] == ["what is the name of that thing"]
    assert [each.text for each in large] == [small[0].text]
    cut = [state for state, *_ in listen(parts, unfinished_silence_s=0.5)]
    assert cut.count("asked") == 2


def test_speech_that_is_no_question_is_taken_back_or_never_announced():
    assert [state for state, *_ in listen([0.5, "Thank you.", 1])] == ["speaking", "no_question"]
    assert listen([0.5, "What is this?", 1], listen="wake_phrase") == []


@pytest.mark.parametrize("seed", range(20))
def test_tokens_start_where_the_listening_moved_to(seed):
    chance = np.random.default_rng(seed)
    lengths = chance.integers(8, 30, chance.integers(2, 12))
    starts = lengths.cumsum() - lengths
    listened = np.repeat(np.eye(len(lengths)), lengths, 1)[:, None]
    noisy = listened + 0.05 * chance.random((len(lengths), 3, lengths.sum()))
    assert np.abs(token_starts(noisy) - starts).max() <= 1


def test_words_keep_their_marks_and_unspaced_scripts_are_parted():
    def split(pieces):
        def decode(ids):
            return b"".join(pieces[i] for i in ids).decode(errors="replace")

        return [word for word, *_ in words_of(list(range(len(pieces))), decode)]

    assert split([b" What", b"'s", b" th", b"is", b"?"]) == [" What's", " this?"]
    assert split(["这".encode(), "是".encode()[:2], "是".encode()[2:], "。".encode()]) == [
        "这",
        "是。",
    ]
