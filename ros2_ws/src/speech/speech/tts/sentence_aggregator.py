"""Splits streamed answers into sentences, so that each can be spoken as soon as it is complete."""

from collections import deque
from typing import NamedTuple

from gaze_core.language import first_sentences
from gaze_core.records import Answer, Status

_APOLOGY = "Sorry, I could not answer that."
_MAX_CLOSED_ANSWERS = 64


class AnswerSentence(NamedTuple):
    """A sentence to speak, with the stamp of the question that it answers."""

    stamp_ns: int
    text: str


class SentenceAggregator:
    """Emits each sentence once. A failed answer gives an apology, and a cancelled one nothing."""

    def __init__(self) -> None:
        self._emitted_characters: dict[str, int] = {}
        """By query id, for the unfinished answers that have begun to be spoken."""
        self._closed_ids: deque[str] = deque(maxlen=_MAX_CLOSED_ANSWERS)

    def add(self, answer: Answer) -> list[AnswerSentence]:
        """The new sentences of a partial or final answer. Partials after the final are ignored."""
        if answer.query_id in self._closed_ids:
            return []
        emitted, sentences = self._emitted_characters.pop(answer.query_id, 0), []
        while sentence := first_sentences(answer.text[emitted:], 1):
            sentences.append(sentence)
            emitted += len(sentence)
        if answer.status is not Status.PARTIAL:
            self._closed_ids.append(answer.query_id)
            endings = {
                Status.ANSWERED: [*sentences, answer.text[emitted:]],
                Status.FAILED: [_APOLOGY],
            }
            sentences = endings.get(answer.status, [])
        elif emitted:
            self._emitted_characters[answer.query_id] = emitted
        return [AnswerSentence(answer.stamp_ns, text.strip()) for text in sentences if text.strip()]

    def hush(self) -> None:
        """Drop the rest of every answer that has begun to be spoken."""
        self._closed_ids.extend(self._emitted_characters)
        self._emitted_characters.clear()
