"""What there is to say: each answer's sentences, as soon as each is whole."""

from collections import deque
from typing import NamedTuple

from gaze_core.language import first_sentences
from gaze_core.records import Answer, Status

_APOLOGY = "Sorry, I could not answer that."
_REMEMBERED = 64


class AnswerSentence(NamedTuple):
    """`stamp_ns` is its question's."""

    stamp_ns: int
    text: str


class SentenceAggregator:
    def __init__(self) -> None:
        self._begun: dict[str, int] = {}
        """How many characters of each unfinished answer have been given out."""
        self._over: deque[str] = deque(maxlen=_REMEMBERED)

    def add(self, answer: Answer) -> list[AnswerSentence]:
        """The new lines of a partial or final answer. The two kinds may come out of order."""
        if answer.query_id in self._over:
            return []
        given, sentences = self._begun.pop(answer.query_id, 0), []
        while sentence := first_sentences(answer.text[given:], 1):
            sentences.append(sentence)
            given += len(sentence)
        if answer.status is not Status.PARTIAL:
            self._over.append(answer.query_id)
            endings = {
                Status.ANSWERED: [*sentences, answer.text[given:]],
                Status.FAILED: [_APOLOGY],
            }
            sentences = endings.get(answer.status, [])
        elif given:
            self._begun[answer.query_id] = given
        return [AnswerSentence(answer.stamp_ns, each.strip()) for each in sentences if each.strip()]

    def hush(self) -> None:
        """Answers that have begun say no more."""
        self._over.extend(self._begun)
        self._begun.clear()
