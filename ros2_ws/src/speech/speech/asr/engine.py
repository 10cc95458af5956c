"""What every speech recognition engine shares: its interface, its limits and its result."""

from collections.abc import Iterable
from typing import Protocol

import numpy as np

from gaze_core.clock import SECOND_NS, to_s
from gaze_core.language import has_a_word
from gaze_core.records import AudioChunk, Utterance, Word
from speech.settings import RATE_HZ
from speech.turns.endpointer import SpeechSegment

MIN_LOG_PROBABILITY = -1.0
"""A transcript whose tokens' mean is lower than this is unlikely."""
_MAX_NO_SPEECH_PROBABILITY = 0.6
_MAX_TOKENS_PER_S = 10
"""Twice what fast speech needs. The limit cuts Whisper's repetition loops short."""


class SpeechEngine(Protocol):
    """Runs Whisper. Construction raises `InputError` for a bad model or language."""

    def warm_up(self) -> None:
        """Run the model once, so that the first question does not pay for its set-up."""
        ...

    def transcribe(self, segment: SpeechSegment) -> Utterance | None:
        """The transcript with its word times and audio, or None if there are no words."""
        ...


def max_tokens(segment: SpeechSegment) -> int:
    return 16 + int(_MAX_TOKENS_PER_S * to_s(segment.end_ns - segment.start_ns))


def is_speech(text: str, log_probability: float, no_speech_probability: float) -> bool:
    """False for a transcript that Whisper probably invented for a noise."""
    may_be_noise = no_speech_probability > _MAX_NO_SPEECH_PROBABILITY
    return has_a_word(text) and not (may_be_noise and log_probability < MIN_LOG_PROBABILITY)


def to_utterance(
    segment: SpeechSegment, text: str, words: Iterable[tuple[str, float, float]]
) -> Utterance:
    """`words` gives each word with its start and end, in seconds from the first sample."""

    def stamp_ns(offset_s: float) -> int:
        # Alignment stretches the first and last words into the silence; the VAD's bounds do not.
        aligned_ns = segment.first_sample_ns + round(offset_s * SECOND_NS)
        return min(max(aligned_ns, segment.start_ns), segment.end_ns)

    stamped = tuple(
        Word(word.strip(), stamp_ns(start), stamp_ns(end)) for word, start, end in words
    )
    samples = (segment.samples.clip(-1, 1) * np.iinfo(np.int16).max).astype(np.int16)
    audio = AudioChunk(segment.first_sample_ns, RATE_HZ, samples, last=True)
    return Utterance(segment.start_ns, segment.end_ns, text, stamped, audio)
