"""What coders say of trials. Each has a file in each participant's folder; its last word holds."""

from dataclasses import asdict, dataclass
from typing import Any

from gaze_core.errors import InputError, writing
from gaze_core.files.json_files import as_input_error
from gaze_core.files.jsonl import JsonObject, append_rows, read_rows
from gaze_core.outcomes import MAX_QUESTION_CHARACTERS
from gaze_study.session_state import Attempt
from gaze_study.storage import Participant

_MOST_BOXES, _LEAST_SIDE = 8, 0.002
Corners = tuple[float, float, float, float]
"""Left, top, right and bottom, as fractions of the question's primary keyframe."""


@dataclass(frozen=True)
class QuestionAnnotation:
    """Of one question. `answer` is what a right answer names or says, or empty if unknown."""

    transcript: str
    answer: str = ""
    boxes: tuple[Corners, ...] = ()


@dataclass(frozen=True)
class TrialAnnotation:
    marks: tuple[QuestionAnnotation, ...]
    excluded: bool = False
    reason: str = ""

    @classmethod
    def from_json(cls, fields: JsonObject) -> "TrialAnnotation":
        marks = (
            QuestionAnnotation(_text(e["transcript"]), _text(e["answer"]), _boxes(e["boxes"]))
            for e in fields["marks"]
        )
        return cls(tuple(marks), fields["excluded"] is True, _text(fields["reason"]))


def read_codes(participant: Participant) -> dict[tuple[int, int], dict[str, TrialAnnotation]]:
    """For each trial and attempt, each coder's, in the order of their names."""
    codes: dict[tuple[int, int], dict[str, TrialAnnotation]] = {}
    for path in sorted(participant.folder.glob("codes/*.jsonl"), key=lambda each: each.stem):
        with as_input_error(path):
            for row in read_rows(path):
                codes.setdefault((row["trial"], row["attempt"]), {})[path.stem] = (
                    TrialAnnotation.from_json(row)
                )
    return codes


def save_code(
    participant: Participant, attempt: Attempt, coder: str, code: TrialAnnotation
) -> None:
    if len(code.marks) != len(attempt.questions):
        raise InputError("This trial's questions have changed. Load the page again.")
    if not code.excluded and not all(mark.transcript for mark in code.marks):
        raise InputError("A transcript is empty. Type what was said, or exclude the trial.")
    row = {"trial": attempt.trial, "attempt": attempt.number, **asdict(code)}
    with writing(folder := participant.folder / "codes"):
        folder.mkdir(exist_ok=True)
        append_rows(folder / f"{coder}.jsonl", [row], synced=True)


def _text(given: Any) -> str:
    if len(given) > MAX_QUESTION_CHARACTERS:
        raise ValueError(f"a text is over {MAX_QUESTION_CHARACTERS} characters")
    return " ".join(given.split())


def _boxes(given: Any) -> tuple[Corners, ...]:
    boxes = tuple((float(x0), float(y0), float(x1), float(y1)) for x0, y0, x1, y1 in given)
    if len(boxes) > _MOST_BOXES:
        raise ValueError(f"a question has over {_MOST_BOXES} boxes")
    for x0, y0, x1, y1 in boxes:
        if not (0 <= x0 <= x1 - _LEAST_SIDE and 0 <= y0 <= y1 - _LEAST_SIDE and max(x1, y1) <= 1):
            raise ValueError("a box is empty, or off the picture")
    return boxes
