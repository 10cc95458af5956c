"""The trials that count, each with its codes and its part of the recording."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from gaze_core.clock import to_ns
from gaze_core.files.jsonl import JsonObject
from gaze_core.language import asks_for_a_name
from gaze_core.records import Query
from gaze_core.scoring.ground_truth import GroundTruth
from gaze_core.scoring.object_names import category_of
from gaze_study.annotations import QuestionAnnotation, TrialAnnotation, read_codes
from gaze_study.session_state import Attempt, SessionState
from gaze_study.storage import Participant, Study
from gaze_tracker.recordings.bag_reader import BagRecording

_MARGIN_NS = to_ns(10.0)
"""The longest `lead_s`; and ample for what was still on its way when the trial ended."""


@dataclass(frozen=True)
class Trial:
    participant: Participant
    history: SessionState
    attempt: Attempt
    codes: dict[str, TrialAnnotation]

    @property
    def name(self) -> str:
        return f"{self.participant.id}/trial-{self.attempt.trial:02d}"

    @property
    def questions(self) -> list[JsonObject]:
        return list(self.attempt.questions.values())

    @property
    def notes(self) -> list[str]:
        return [each["text"] for each in self.history.notes if each["trial"] == self.attempt.trial]

    @property
    def excluded(self) -> bool:
        """By any coder."""
        return any(code.excluded for code in self.codes.values())

    def marks(self) -> list[QuestionAnnotation]:
        """The first coder's, by name; until there is one, only what was heard."""
        if code := next(iter(self.codes.values()), None):
            return list(code.marks)
        return [QuestionAnnotation(each["question"]) for each in self.questions]

    def coded_by(self, coder: str) -> "Trial":
        return replace(self, codes={k: code for k, code in self.codes.items() if k == coder})

    def recording(self, margins: bool = True) -> BagRecording:
        margin_ns, attempt = _MARGIN_NS * margins, self.attempt
        bag = _opened(self.participant.folder / attempt.bag)
        return bag.between(attempt.start_ns - margin_ns, attempt.end_ns + margin_ns)

    def queries(self) -> list[Query | None]:
        """Each question's, if it had a frame and the recorder was running."""
        found = {e.utterance.start_ns: e for e in self.recording().queries() if e.keyframes}
        return [found.get(start_ns) for start_ns in self.attempt.questions]


def completed_trials(study: Study) -> Iterator[Trial]:
    for participant in study.participants():
        history, codes = participant.history(), read_codes(participant)
        for each in history.attempts:
            if each.counts:
                yield Trial(participant, history, each, codes.get((each.trial, each.number), {}))


def ground_truth_of(mark: QuestionAnnotation) -> GroundTruth:
    """A thing may be named by any of its usual names. Other answers must hold the very words."""
    if mark.answer and asks_for_a_name(mark.transcript):
        return GroundTruth("object", category_of(mark.answer), f"It is a {mark.answer}.")
    return GroundTruth("words" if mark.answer else "", mark.answer, mark.answer)


@lru_cache(1)
def _opened(bag: Path) -> BagRecording:
    return BagRecording(bag)
