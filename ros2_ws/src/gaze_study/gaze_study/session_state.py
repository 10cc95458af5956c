"""What a participant's journal comes to. Sessions, resuming and analysis all read it this way."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

from gaze_core.files.jsonl import JsonObject


class SessionStage(StrEnum):
    CHECK = "check"
    READY = "ready"
    TRIAL = "trial"
    RATING = "rating"
    DONE = "done"


@dataclass
class Attempt:
    """One go at a trial. It is `running`, then `ended`; or else `interrupted` or `repeated`."""

    trial: int
    number: int
    condition: str
    task: str
    bag: str
    start_ns: int
    gaze_error_deg: float | None
    outcome: str = "running"
    end_ns: int = 0
    gaze_loss: float | None = None
    gaze_error_after_deg: float | None = None
    ratings: dict[str, int] | None = None
    questions: dict[int, JsonObject] = field(default_factory=dict)
    """By their start."""

    @property
    def counts(self) -> bool:
        return self.outcome == "ended"


class SessionState:
    def __init__(self, events: Iterable[JsonObject] = ()) -> None:
        self.enrolment: JsonObject = {}
        self.opening: JsonObject = {}
        self.attempts: list[Attempt] = []
        self.notes: list[JsonObject] = []
        self.paused = False
        self.gaze_shift = (0.0, 0.0)
        self.check: JsonObject | None = None
        """The latest measurement of the check that is open."""
        self._checking = True
        self._gaze_error_deg: float | None = None
        self._closed_after = -1
        for event in events:
            self.add(event)

    @property
    def plan(self) -> list[list[str]]:
        return list(self.enrolment["plan"])

    @property
    def last(self) -> Attempt | None:
        return self.attempts[-1] if self.attempts else None

    @property
    def finished(self) -> int:
        return sum(each.counts for each in self.attempts)

    @property
    def stage(self) -> SessionStage:
        if (last := self.last) and last.outcome == "running":
            return SessionStage.TRIAL
        if last and last.counts and last.ratings is None:
            return SessionStage.RATING
        if self._checking:
            return SessionStage.CHECK
        if self.finished < len(self.plan):
            return SessionStage.READY
        return SessionStage.DONE if self._closed_after == len(self.attempts) else SessionStage.CHECK

    @property
    def trial(self) -> int:
        """The number of the one in hand, or next; after the last, that one's."""
        return min(self.finished + (self.stage is not SessionStage.RATING), len(self.plan))

    def attempt_of(self, question_start_ns: int) -> Attempt | None:
        """The one in which a question was asked. A new question is the running one's."""
        asked_in = (each for each in self.attempts if question_start_ns in each.questions)
        return next(asked_in, self.last if self.stage is SessionStage.TRIAL else None)

    def add(self, event: JsonObject) -> None:
        match event["event"]:
            case "enrolled":
                self.enrolment = event
            case "opened":
                self.opening = event
            case "paused" | "resumed" as kind:
                self.paused = kind == "paused"
            case "note":
                self.notes.append(event)
            case "question":
                if attempt := self.attempt_of(event["start_ns"]):
                    attempt.questions[event["start_ns"]] = event
            case kind if kind.startswith("check_"):
                self._add_to_check(kind, event)
            case kind if kind.startswith("trial_"):
                self._add_to_trial(kind, event)

    def _add_to_check(self, kind: str, event: JsonObject) -> None:
        if kind == "check_measured":
            self.check = event
        elif kind == "check_opened":
            self._checking = True
        else:
            if self.check and "error_deg" in self.check:
                self._take(self.check, event["corrects"])
            self._checking, self._closed_after, self.check = False, len(self.attempts), None

    def _take(self, check: JsonObject, corrects: bool) -> None:
        for attempt in self.attempts:
            if attempt.gaze_error_after_deg is None:
                attempt.gaze_error_after_deg = check["error_deg"]
        self._gaze_error_deg = check["corrected_error_deg" if corrects else "error_deg"]
        if corrects:
            (x, y), (more_x, more_y) = self.gaze_shift, check["shift"]
            self.gaze_shift = x + more_x, y + more_y

    def _add_to_trial(self, kind: str, event: JsonObject) -> None:
        if kind == "trial_started":
            named = (event[each] for each in ("trial", "attempt", "condition", "task"))
            trial, number, condition, task = named
            begun = self.opening["bag"], event["stamp_ns"], self._gaze_error_deg
            self.attempts.append(Attempt(trial, number, condition, task, *begun))
            return
        last = self.attempts[-1]
        if kind == "trial_rated":
            last.ratings = event["ratings"]
        else:
            last.outcome = kind.removeprefix("trial_")
            last.end_ns = last.end_ns or event["stamp_ns"]
            last.gaze_loss = event.get("gaze_loss", last.gaze_loss)
