"""A study's completed trials, each with its annotations and its part of the recording."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from gaze_core.clock import to_ns
from gaze_core.files.jsonl import JsonObject
from gaze_core.nlu import parse
from gaze_core.records import Query
from gaze_core.scoring.ground_truth import GroundTruth
from gaze_core.scoring.object_names import category_of
from gaze_study.annotations import QuestionAnnotation, TrialAnnotation, read_annotations
from gaze_study.session_state import Attempt, SessionState
from gaze_study.storage import Participant, Study
from gaze_tracker.recordings.bag_reader import BagRecording

_MARGIN_NS = to_ns(10.0)
"""Covers the longest `lead_s` before a trial, and messages still in transit at its end."""


@dataclass(frozen=True)
class Trial:
    """The completed attempt at one of a participant's trials."""

    participant: Participant
    session_state: SessionState
    attempt: Attempt
    codes: dict[str, TrialAnnotation]
    """Each coder's annotation, by the coder's name in alphabetical order."""

    @property
    def name(self) -> str:
        return f"{self.participant.id}/trial-{self.attempt.trial:02d}"

    @property
    def questions(self) -> list[JsonObject]:
        """The journal's latest `question` event for each question, in the order asked."""
        return list(self.attempt.questions.values())

    @property
    def notes(self) -> list[str]:
        """The experimenter's notes on any attempt at this trial."""
        notes = self.session_state.notes.values()
        return [n["text"] for n in notes if n["text"] and n["trial"] == self.attempt.trial]

    @property
    def excluded(self) -> bool:
        """Whether any coder has excluded the trial."""
        return any(code.excluded for code in self.codes.values())

    def marks(self) -> list[QuestionAnnotation]:
        """For each question, the annotation of the first coder who answered or marked it."""
        heard = [QuestionAnnotation(event["question"]) for event in self.questions]
        choices = zip(*(code.marks for code in self.codes.values()), strict=True)
        return [min(marks, key=lambda m: (not m.answer, not m.boxes)) for marks in choices] or heard

    def coded_by(self, coder: str) -> "Trial":
        """Return this trial without the annotations of any other coder."""
        return replace(self, codes={coder: self.codes[coder]} if coder in self.codes else {})

    def recording(self, margins: bool = True) -> BagRecording:
        """Return the trial's part of its bag, by default with 10 s more at each end."""
        margin_ns = _MARGIN_NS if margins else 0
        bag = _open_bag(self.participant.folder / self.attempt.bag)
        return bag.between(self.attempt.start_ns - margin_ns, self.attempt.end_ns + margin_ns)

    def queries(self) -> list[Query | None]:
        """Return each question's recorded query, or None if it is missing or has no keyframe."""
        by_start_ns = {
            query.utterance.start_ns: query
            for query in self.recording().queries()
            if query.keyframes
        }
        return [by_start_ns.get(start_ns) for start_ns in self.attempt.questions]


def completed_trials(study: Study) -> Iterator[Trial]:
    """Yield every completed trial, including excluded ones, by participant and then in order."""
    for participant in study.participants():
        state, annotations = participant.load_state(), read_annotations(participant)
        for attempt in state.attempts:
            if attempt.is_completed:
                codes = annotations.get((attempt.trial, attempt.number), {})
                yield Trial(participant, state, attempt, codes)


def ground_truth_of(mark: QuestionAnnotation) -> GroundTruth:
    """Convert an annotation to ground truth.

    A question that asks for a name accepts any usual name of the object. The answer to any other
    question must contain the coder's exact words. "|" separates several accepted answers.
    """
    if mark.answer and parse(mark.transcript).asks_for_name:
        names = GroundTruth(answer=mark.answer).accepted or [mark.answer]
        return GroundTruth("object", " | ".join(map(category_of, names)), f"It is a {names[0]}.")
    return GroundTruth("words" if mark.answer else "", mark.answer, mark.answer)


@lru_cache(1)
def _open_bag(path: Path) -> BagRecording:
    """Open a bag. The last one is cached, because consecutive trials usually share it."""
    bag = BagRecording(path)
    bag.findings.start_printing()
    return bag
