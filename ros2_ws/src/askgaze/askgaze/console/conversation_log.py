"""The most recent questions, each with its answer so far and its latencies."""

from dataclasses import dataclass

import numpy as np

from gaze_core.clock import SECOND_NS
from gaze_core.files.jsonl import JsonObject
from gaze_core.records import Answer, AudioChunk, Status, Utterance
from speech.tts.piper_tts import audible_indices

_MAX_EXCHANGES = 30
_MAX_LATENCY_NS = 3600 * SECOND_NS
"""A larger or negative latency means that the question has another clock, as in a replay."""


@dataclass
class LoggedExchange:
    """One question and its answer."""

    question: Utterance
    answer: Answer | None = None
    first_word_ms: int | None = None
    """From the end of the question to the first answer text, as the graph measured it."""
    first_audible_ns: int | None = None
    """When the spoken answer became audible, on this machine's clock."""

    def to_json(self) -> JsonObject:
        """Return the fields of the journal's `question` event, which the pages also display."""
        question = self.question
        answer = self.answer or Answer("", question.start_ns, question.text, Status.PARTIAL)
        return {
            "start_ns": question.start_ns,
            "end_ns": question.end_ns,
            "question": question.text,
            "typed": not question.words,
            "answer": answer.text,
            "status": answer.status.value,
            "failure": answer.failure.value,
            "notices": [*filter(None, [answer.detail]), *answer.notices],
            "turn": answer.turn.value,
            "command": answer.command.state.value if answer.command else "",
            "method": answer.method,
            "model": answer.model,
            "model_revision": answer.model_revision,
            "first_word_ms": self.first_word_ms,
            "first_audible_ms": self._first_audible_ms(),
        }

    def _first_audible_ms(self) -> int | None:
        if self.first_audible_ns is None:
            return None
        latency_ns = self.first_audible_ns - self.question.end_ns
        return latency_ns // 10**6 if 0 <= latency_ns < _MAX_LATENCY_NS else None


class ConversationLog:
    """Joins questions, answers and answer audio, which can arrive in any order.

    Each `add_` method returns the exchange if the change belongs in a study's journal.
    """

    def __init__(self) -> None:
        self.exchanges: dict[int, LoggedExchange] = {}
        """By the question's `start_ns`, oldest first."""

    def add_question(self, question: Utterance) -> LoggedExchange:
        exchange = self._exchange_for(question)
        exchange.question = question
        return exchange

    def add_answer(self, answer: Answer) -> LoggedExchange | None:
        """Add a partial or final answer. Anything that arrives after the final one is ignored."""
        exchange = self._exchange_for(Utterance(answer.stamp_ns, 0, answer.question))
        earlier = exchange.answer
        # A question that went on after a pause comes again, longer and with the same start.
        went_on = earlier and len(answer.question) > len(earlier.question)
        if earlier and earlier.status is not Status.PARTIAL and not went_on:
            return None
        exchange.answer = answer
        if "first_word" in answer.timings_ms:
            exchange.first_word_ms = round(answer.timings_ms["first_word"])
        return None if answer.status is Status.PARTIAL else exchange

    def add_speech(self, audio: AudioChunk, now_ns: int) -> LoggedExchange | None:
        """Time the first audible sample of an answer whose audio starts playing at `now_ns`.

        The spoken apology for a failed question is not an answer, and is not timed.
        """
        exchange = self.exchanges.get(audio.stamp_ns)
        if not exchange or exchange.first_audible_ns is not None or not np.any(audio.samples):
            return None
        if exchange.answer and exchange.answer.status is Status.FAILED:
            return None
        silent_samples = int(audible_indices(audio.samples)[0])
        exchange.first_audible_ns = now_ns + silent_samples * SECOND_NS // audio.rate_hz
        return exchange

    def _exchange_for(self, question: Utterance) -> LoggedExchange:
        exchange = self.exchanges.setdefault(question.start_ns, LoggedExchange(question))
        if len(self.exchanges) > _MAX_EXCHANGES:
            del self.exchanges[next(iter(self.exchanges))]
        return exchange
