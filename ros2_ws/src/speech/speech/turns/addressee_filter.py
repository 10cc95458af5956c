"""Decides which transcribed words are addressed to askgaze: echo, wake phrase and barge-in.

Echo is askgaze's own speech, picked up from a loudspeaker. It is rejected by comparing the
transcript with the text being played, and not by acoustic echo cancellation.
"""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from gaze_core.clock import to_ns
from gaze_core.language import lowercase_words
from gaze_core.nlu.lexicon import detect_lexicon
from gaze_core.records import Utterance, Word
from speech.settings import SpeechSettings

_QUESTION_MARKS = ("?", "\uff1f", "\u061f")
_SENTENCE_ENDS = (*_QUESTION_MARKS, ".", "!", "\u3002")
_MAX_INTERRUPTION_WORDS = 4
_ECHO_TAIL_NS = to_ns(0.5)
_MIN_ECHO_RUN_LETTERS, _MIN_ECHO_SHARE = 4, 0.6
_MIN_ECHO_WORDS = 3
_ENDING_LETTERS = 6
_AWAKE_NS = to_ns(6.0)
"""After the wake phrase alone, a question may start within this time."""
_MIN_WAKE_SIMILARITY = 0.85


@dataclass
class _Playback:
    """A sentence whose echo may come between these stamps."""

    start_ns: int
    end_ns: int
    text: str
    was_heard: bool = False


class AddresseeFilter:
    """Extracts questions from transcripts, and recognises speech that should stop playback."""

    def __init__(self, settings: SpeechSettings) -> None:
        uses_wake_phrase = settings.listen == "wake_phrase"
        self._wake_phrase = _letters(settings.wake_phrase) if uses_wake_phrase else ""
        self._is_summoned = settings.listen != "open"
        self._playback: deque[_Playback] = deque(maxlen=32)
        self._woken_ns: int | None = None

    def add_playback(self, sentence: Utterance) -> None:
        """Register a sentence that the loudspeaker plays, timed on the microphone's clock.

        If the player's delay is unknown, the sentence's end is the latest that it could be.
        """
        self._playback.append(_Playback(sentence.start_ns, sentence.end_ns, sentence.text))

    def playback_text_during(self, start_ns: int, end_ns: int) -> str:
        """The played text whose echo the microphone may pick up in this span."""
        return " ".join(
            sentence.text
            for sentence in self._playback.copy()  # Another thread may add to it.
            if sentence.start_ns < end_ns and start_ns < sentence.end_ns + _ECHO_TAIL_NS
        )

    def expects_question(self, start_ns: int) -> bool:
        """Whether speech that starts then is probably a question, before its words are known."""
        return self._is_awake(start_ns) and not self.playback_text_during(start_ns, start_ns)

    def take_question(self, transcript: Utterance) -> Utterance | None:
        """The question in a final transcript, if any. The wake phrase alone wakes the filter."""
        question, words = self.peek_question(transcript), self._addressed_words(transcript)
        if words is not None:
            self._woken_ns = transcript.end_ns if self._wake_phrase and not words else None
        self._end_heard_playback(transcript)
        return question

    def peek_question(self, transcript: Utterance) -> Utterance | None:
        """As `take_question`, but without changing state, so that it suits a partial transcript."""
        words = self._addressed_words(transcript)
        is_addressed = self._is_summoned and words is not None
        if words is None:  # A stop needs no wake phrase.
            sentences = _sentences(self._without_echo(transcript))
            words = [word for each in sentences if _is_short_with(each, "stops") for word in each]
        if not words:
            return None
        if len(words) == len(transcript.words):
            return replace(transcript, addressed=is_addressed)
        return replace(
            transcript,
            start_ns=words[0].start_ns,
            end_ns=words[-1].end_ns,
            text=" ".join(word.text for word in words),
            words=tuple(words),
            addressed=is_addressed,
        )

    def is_barge_in(self, transcript: Utterance) -> bool:
        """True for any words that are passed on, and for the wake phrase alone."""
        return bool(self.peek_question(transcript)) or self._addressed_words(transcript) is not None

    def is_partial_barge_in(self, transcript: Utterance) -> bool:
        """As `is_barge_in`, for audio that may stop mid-word, so that Whisper invents the end."""
        *_, last = (), *_sentences(transcript.words)
        playback = self._playback_letters(transcript)
        # The invented end is the last word or, after a few real words, up to half the sentence.
        shortest = min(len(last) - 1, max(_MIN_ECHO_WORDS, len(last) // 2))
        if any(_is_echo(last[:count], playback) for count in range(max(1, shortest), len(last))):
            transcript = replace(transcript, words=transcript.words[: -len(last)])
        return self.is_barge_in(transcript)

    def _addressed_words(self, transcript: Utterance) -> list[Word] | None:
        """The words meant for askgaze: empty for the wake phrase alone, None if not addressed."""
        words = self._without_echo(transcript)
        if self._wake_phrase and (after := _words_after(self._wake_phrase, words)) is not None:
            return after
        if not self._is_awake(transcript.start_ns):
            return None
        if self.playback_text_during(transcript.start_ns, transcript.end_ns):
            words = [word for each in _sentences(words) if self._is_no_echo(each) for word in each]
        return words or None

    def _is_no_echo(self, sentence: Sequence[Word]) -> bool:
        """Badly transcribed echo escapes the comparison, but is rarely a question or a protest."""
        start_ns, end_ns = sentence[0].start_ns, sentence[-1].end_ns
        is_after = not self.playback_text_during(start_ns + _ECHO_TAIL_NS, end_ns)
        is_protest = _is_short_with(sentence, "stops", "negations")
        return is_after or is_protest or sentence[-1].text.endswith(_QUESTION_MARKS)

    def _end_heard_playback(self, transcript: Utterance) -> None:
        """Once a sentence has been heard to its end, the wearer may reply in its words."""
        heard = _word_letters(transcript.words)
        for sentence in self._playback.copy():
            if sentence.was_heard or not sentence.start_ns < transcript.end_ns < sentence.end_ns:
                continue
            letters = _letters(sentence.text)
            before, ending, after = heard.partition(letters[-_ENDING_LETTERS:] or " ")
            if ending and _is_mostly_in(letters, before + ending):
                sentence.end_ns, sentence.was_heard = transcript.end_ns, True
                heard = after  # A sentence that is played twice must be heard twice.

    def _is_awake(self, start_ns: int) -> bool:
        woken = self._woken_ns is not None and 0 <= start_ns - self._woken_ns < _AWAKE_NS
        return woken or not self._wake_phrase

    def _without_echo(self, transcript: Utterance) -> list[Word]:
        playback = self._playback_letters(transcript)
        sentences = [s for s in _sentences(transcript.words) if not _is_echo(s, playback)]
        return [word for sentence in sentences for word in sentence]

    def _playback_letters(self, transcript: Utterance) -> str:
        return _letters(self.playback_text_during(transcript.start_ns, transcript.end_ns))


def _sentences(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    start = 0
    for end, word in enumerate(words, 1):
        if word.text.endswith(_SENTENCE_ENDS) or end == len(words):
            yield words[start:end]
            start = end


def _is_echo(words: Sequence[Word], playback_letters: str) -> bool:
    return _is_mostly_in(_word_letters(words), playback_letters)


def _is_mostly_in(letters: str, other_letters: str) -> bool:
    """Whether most of the letters lie in runs that also occur in the others."""
    runs = SequenceMatcher(None, letters, other_letters, autojunk=False).get_matching_blocks()
    matched = sum(run.size for run in runs if run.size >= min(_MIN_ECHO_RUN_LETTERS, len(letters)))
    return matched > _MIN_ECHO_SHARE * len(letters)


def _is_short_with(sentence: Sequence[Word], *word_classes: str) -> bool:
    text = " ".join(word.text for word in sentence)
    has_one = any(detect_lexicon(text).has(each, lowercase_words(text)) for each in word_classes)
    return has_one and len(sentence) <= _MAX_INTERRUPTION_WORDS


def _words_after(phrase: str, words: list[Word]) -> list[Word] | None:
    """The words after `phrase`, or None. The match is fuzzy, since Whisper's spelling varies."""
    matches = (
        (SequenceMatcher(None, _word_letters(words[start:end]), phrase).ratio(), -end)
        for start in range(len(words))
        for end in range(start + 1, min(start + len(phrase), len(words)) + 1)
    )
    similarity, negated_end = max(matches, default=(0.0, 0))  # A tie goes to the earliest end.
    return words[-negated_end:] if similarity >= _MIN_WAKE_SIMILARITY else None


def _word_letters(words: Sequence[Word]) -> str:
    return _letters("".join(word.text for word in words))


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text.casefold())
