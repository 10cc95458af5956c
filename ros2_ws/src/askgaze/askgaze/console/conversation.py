"""The last questions, each with its answer so far and how soon that came."""

from dataclasses import dataclass

import numpy as np

from gaze_core.clock import SECOND_NS
from gaze_core.files.jsonl import JsonObject
from gaze_core.records import Answer, AudioChunk, Status, Utterance
from speech.tts.piper_tts import audible_indices

_KEPT = 30
_MOST_DELAY_NS = 3600 * SECOND_NS
"""Beyond this, or below 0, the stamps are not of this machine's clock, as in a replay."""


@dataclass
class Exchange:
    """Times of arrival are on this machine's clock."""

    asked: Utterance
    answer: Answer | None = None
    first_word_ns: int | None = None
    first_sound_ns: int | None = None

    def fields(self) -> JsonObject:
        asked = self.asked
        answer = self.answer or Answer("", asked.start_ns, asked.text, Status.PARTIAL)
        return {
            "start_ns": asked.start_ns,
            "end_ns": asked.end_ns,
            "question": asked.text,
            "typed": not asked.words,
            "answer": answer.text,
            "status": answer.status.value,
            "failure": answer.failure.value,
            "notices": [*filter(None, [answer.detail]), *answer.notices],
            "method": answer.method,
            "model": answer.model,
            "model_revision": answer.model_revision,
            "first_word_ms": self._delay_ms(self.first_word_ns),
            "first_audible_ms": self._delay_ms(self.first_sound_ns),
        }

    def _delay_ms(self, at_ns: int | None) -> int | None:
        delay_ns = -1 if at_ns is None else at_ns - self.asked.end_ns
        return delay_ns // 10**6 if 0 <= delay_ns < _MOST_DELAY_NS else None


class Conversation:
    """Each `add_…` gives the exchange, if that has news worth keeping. Topics come in any order."""

    def __init__(self) -> None:
        self.exchanges: dict[int, Exchange] = {}

    def add_question(self, asked: Utterance) -> Exchange:
        exchange = self._of(asked)
        exchange.asked = asked
        return exchange

    def add_answer(self, answer: Answer, now_ns: int) -> Exchange | None:
        """Of a question that was never seen, the end is not known, nor so any delay."""
        exchange = self._of(Utterance(answer.stamp_ns, 0, answer.question))
        if exchange.answer and exchange.answer.status is not Status.PARTIAL:
            return None
        exchange.answer = answer
        if answer.text and exchange.first_word_ns is None:
            exchange.first_word_ns = now_ns
        return None if answer.status is Status.PARTIAL else exchange

    def add_speech(self, sound: AudioChunk, now_ns: int) -> Exchange | None:
        """It is about to be played. An apology for a failure is no answer."""
        exchange = self.exchanges.get(sound.stamp_ns)
        if not exchange or exchange.first_sound_ns is not None or not np.any(sound.samples):
            return None
        if exchange.answer and exchange.answer.status is Status.FAILED:
            return None
        silent = int(audible_indices(sound.samples)[0])
        exchange.first_sound_ns = now_ns + silent * SECOND_NS // sound.rate_hz
        return exchange

    def _of(self, asked: Utterance) -> Exchange:
        exchange = self.exchanges.setdefault(asked.start_ns, Exchange(asked))
        if len(self.exchanges) > _KEPT:
            del self.exchanges[next(iter(self.exchanges))]
        return exchange
