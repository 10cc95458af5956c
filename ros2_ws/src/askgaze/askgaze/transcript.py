"""Prints questions and answers for a person to read."""

import re
import sys
from collections import deque

from gaze_core.records import Answer, PointedObject, Status, TurnKind
from gaze_vlm.settings import NO_MODEL

_MAX_REMEMBERED = 1000
_SILENT_TURNS = {
    TurnKind.ACKNOWLEDGEMENT: "no answer is needed",
    TurnKind.STOP: "stopped",
    TurnKind.IGNORED: "ignored",
}


class Transcript:
    """Prints each question when it is heard, and its answer when that arrives.

    `wait_counts_from` says what `timings_ms["first_word"]` is measured from.
    """

    def __init__(self, wait_counts_from: str = "the question ended") -> None:
        self._wait_counts_from = wait_counts_from
        self._unanswered: deque[tuple[int, str]] = deque(maxlen=_MAX_REMEMBERED)
        self._answered_early: deque[tuple[int, str]] = deque(maxlen=_MAX_REMEMBERED)
        self._last_printed: tuple[int, str] | None = None

    def print_question(self, stamp_ns: int, text: str) -> None:
        if (question := (stamp_ns, text)) in self._answered_early:
            self._answered_early.remove(question)
        else:
            self._unanswered.append(question)
            self._last_printed = question
            _print_line(f"Q: {text}")

    def print_answer(self, answer: Answer) -> None:
        """The question is printed first if it was not yet, and named if others came since."""
        question = answer.stamp_ns, answer.question
        if question not in self._unanswered:
            self.print_question(*question)
            self._answered_early.append(question)
        if question in self._unanswered:
            self._unanswered.remove(question)
        label = "A" if question == self._last_printed else f'A to "{answer.question}"'
        self._last_printed = None
        if answer.turn in _SILENT_TURNS and not answer.text:
            _print_line(f"{label}: ({_SILENT_TURNS[answer.turn]})")
        elif answer.turn in (TurnKind.ASK_BACK, TurnKind.REPEAT) or (
            answer.command and answer.text
        ):
            _print_line(f"{label}: {answer.text}")
        elif answer.status is Status.ANSWERED and answer.model == NO_MODEL and not answer.text:
            _print_line(f"{label}: {'; '.join(map(_describe, answer.objects)) or 'no objects'}")
        elif answer.status is Status.ANSWERED:
            _print_line(f"{label}: {answer.text}")
            if answer.reasoning:
                _print_line(f"   Reasoning: {answer.reasoning}")
            _print_line(f"   {self._statistics(answer)}")
        else:
            reason = f" ({answer.failure}): {answer.detail}" if answer.failure else ""
            _print_line(f"{label}: {answer.status}{reason}")
        if command := answer.command:
            _print_line(f"   Command {command.id}, {command.action}: {command.state}")
        for notice in answer.notices:
            _print_line(f"   Note: {notice}")

    def _statistics(self, answer: Answer) -> str:
        text, visual, total = answer.method, answer.visual_tokens, answer.total_tokens
        if visual:  # A count of 0 is unknown.
            text += f", {visual} visual tokens" + (f" of {total}" if total else "")
        elif total:
            text += f", {total} input tokens"
        if (wait_ms := answer.timings_ms.get("first_word")) is None:
            return text
        return f"{text}; first word {wait_ms / 1000:.1f} s after {self._wait_counts_from}"


def _describe(found: PointedObject) -> str:
    word = f' ("{found.word}")' if found.word else ""
    if found.is_place:
        return f"place {found.id}{word} at {list(found.box[:2])}"
    name = f": {found.name}" if found.name else ""
    return f"object {found.id}{word} in {list(found.box)}{name}, confidence {found.confidence:.2f}"


def _print_line(text: str) -> None:
    """Print text from a user or a model, which must not be able to control the terminal."""
    text, encoding = re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", text), sys.stdout.encoding
    print(text.encode(encoding, "replace").decode(encoding), flush=True)
