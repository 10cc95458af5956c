"""Which of the things heard were said to us: not talk in the room, and not our own voice."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from gaze_core.clock import to_ns
from gaze_core.records import Utterance, Word
from speech.settings import SpeechSettings

_QUESTION_MARKS, _SENTENCE_ENDS = "?\uff1f\u061f", ".!?\uff1f\u061f\u3002"
_STOP = re.compile(
    r"(ok|okay|please)?(stop(it|talking)?|(be)?quiet|enough|thanks|thankyou)+(please)?"
)
_ECHO_NS, _AWAKE_NS = to_ns(0.5), to_ns(6.0)
_LEAST_RUN, _OWN_SHARE, _WAKE_LIKENESS = 4, 0.6, 0.85


class AddresseeFilter:
    def __init__(self, settings: SpeechSettings) -> None:
        self._phrase = _letters(settings.wake_phrase) if settings.listen == "wake_phrase" else ""
        self._spoken: deque[Utterance] = deque(maxlen=32)
        self._woken_ns: int | None = None

    def add_playback(self, sentence: Utterance) -> None:
        """What a loudspeaker is saying, timed on the microphone's clock."""
        self._spoken.append(sentence)

    def playback_text_during(self, start_ns: int, end_ns: int) -> str:
        return " ".join(
            each.text
            for each in self._spoken.copy()
            if each.start_ns < end_ns and start_ns < each.end_ns + _ECHO_NS
        )

    def expects(self, start_ns: int) -> bool:
        """Whether speech that begins then is likely to be a question, whatever its words."""
        return self._is_awake(start_ns) and not self.playback_text_during(start_ns, start_ns)

    def question_in(self, heard: Utterance) -> Utterance | None:
        question, words = self.would_ask(heard), self._addressed(heard)
        if words is not None:
            self._woken_ns = heard.end_ns if self._phrase and not words else None
        return question

    def would_ask(self, heard: Utterance) -> Utterance | None:
        """As `question_in`, for speech that may go on."""
        words = self._addressed(heard)
        if not words or _is_stop(words):
            return None
        if len(words) == len(heard.words):
            return heard
        text = " ".join(word.text for word in words)
        return replace(
            heard, start_ns=words[0].start_ns, end_ns=words[-1].end_ns, text=text, words=(*words,)
        )

    def interrupts(self, heard: Utterance) -> bool:
        """A question, the wake phrase, or a word such as "stop", which needs no wake phrase."""
        stops = any(map(_is_stop, _sentences(self._not_ours(heard))))
        return stops or self._addressed(heard) is not None

    def interrupts_so_far(self, heard: Utterance) -> bool:
        """As `interrupts`, for speech cut off in a word, whose end Whisper makes up."""
        *_, last = (), *_sentences(heard.words)
        if len(last) > 1 and _is_mostly(last[:-1], self._own_letters(heard)):
            heard = replace(heard, words=heard.words[: -len(last)])
        return self.interrupts(heard)

    def _addressed(self, heard: Utterance) -> list[Word] | None:
        """The words for us; none if the wake phrase came alone; None if we were not addressed."""
        words = self._not_ours(heard)
        if self._phrase and (after := _after_phrase(words, self._phrase)) is not None:
            return after
        if not self._is_awake(heard.start_ns):
            return None
        if self.playback_text_during(heard.start_ns, heard.end_ns):
            # What is left of our voice may be misheard beyond recognition, but not as a question.
            asked = [s for s in _sentences(words) if s[-1].text.endswith((*_QUESTION_MARKS,))]
            words = [word for sentence in asked for word in sentence]
        return words or None

    def _is_awake(self, start_ns: int) -> bool:
        woken = self._woken_ns is not None and 0 <= start_ns - self._woken_ns < _AWAKE_NS
        return woken or not self._phrase

    def _not_ours(self, heard: Utterance) -> list[Word]:
        own = self._own_letters(heard)
        others = [each for each in _sentences(heard.words) if not _is_mostly(each, own)]
        return [word for sentence in others for word in sentence]

    def _own_letters(self, heard: Utterance) -> str:
        return _letters(self.playback_text_during(heard.start_ns, heard.end_ns))


def _sentences(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    start = 0
    for end, word in enumerate(words, 1):
        if word.text.endswith((*_SENTENCE_ENDS,)) or end == len(words):
            yield words[start:end]
            start = end


def _is_mostly(words: Sequence[Word], own: str) -> bool:
    heard = _spelt(words)
    runs = SequenceMatcher(None, heard, own, autojunk=False).get_matching_blocks()
    same = sum(run.size for run in runs if run.size >= min(_LEAST_RUN, len(heard)))
    return same > _OWN_SHARE * len(heard)


def _is_stop(words: Sequence[Word]) -> bool:
    return bool(_STOP.fullmatch(_spelt(words)))


def _after_phrase(words: list[Word], phrase: str) -> list[Word] | None:
    """It is matched by its letters, since Whisper may spell or split it another way."""
    spans = (
        (SequenceMatcher(None, _spelt(words[start:end]), phrase).ratio(), -end)
        for start in range(len(words))
        for end in range(start + 1, min(start + len(phrase), len(words)) + 1)
    )
    likeness, end = max(spans, default=(0.0, 0))
    return words[-end:] if likeness >= _WAKE_LIKENESS else None


def _spelt(words: Sequence[Word]) -> str:
    return _letters("".join(word.text for word in words))


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text.casefold())
