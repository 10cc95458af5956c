"""One participant's session. Whatever happens is first written into the journal."""

import json
from collections.abc import Callable
from typing import Any

from gaze_core.camera import Camera
from gaze_core.errors import InputError
from gaze_core.files.jsonl import JsonObject
from gaze_core.records import Controls, Frame, GazeSample
from gaze_study.gaze_quality import CHECK_NS, GazeCheck, GazeLoss
from gaze_study.session_state import SessionStage, SessionState
from gaze_study.storage import Participant

_MOST_CORRECTED_DEG = 10.0
"""Further off than this, the participant was looking at something else."""
_MOST_NOTE_CHARACTERS = 4000


class Session:
    """`tell` is given each event once it is safe. A trial that a crash cut off comes again."""

    def __init__(
        self,
        design: JsonObject,
        participant: Participant,
        tell: Callable[[JsonObject], None],
        now_ns: int,
    ) -> None:
        self._design, self._participant, self._tell = design, participant, tell
        self.history: SessionState = participant.history()
        self._now_ns, self._loss = now_ns, GazeLoss(now_ns)
        self._check: tuple[GazeCheck, int] | None = None
        tell(self.history.enrolment)
        tell(self.history.opening)
        if self.history.stage is SessionStage.TRIAL:
            self._note("trial_interrupted")

    @property
    def is_measuring(self) -> bool:
        return self._check is not None

    def controls(self) -> Controls:
        """The next trial's model loads once the last trial is rated."""
        history = self.history
        running = history.stage is SessionStage.TRIAL
        settings = history.opening["conditions"][history.plan[history.trial - 1][0]]
        trial = f"{history.trial}.{len(history.attempts)}" if running else ""
        return Controls(
            history.paused, not running, *history.gaze_shift, trial, json.dumps(settings)
        )

    def actions(self) -> list[str]:
        """What the experimenter may do now."""
        history, last = self.history, self.history.last
        if self._check:
            return ["note"]
        error_deg = (history.check or {}).get("error_deg")
        correct = ["correct"] if error_deg is not None and error_deg <= _MOST_CORRECTED_DEG else []
        allowed = {
            SessionStage.CHECK: ["measure", "go_on", *correct],
            SessionStage.READY: ["start", "check"],
            SessionStage.TRIAL: ["end", "repeat"],
            SessionStage.RATING: ["rate", "skip_rating"],
            SessionStage.DONE: [],
        }[history.stage]
        allowed += ["note", *(["repeat"] if last and last.counts else [])]
        if history.paused:
            return [each for each in allowed if each not in ("measure", "start")] + ["resume"]
        return [*allowed, "pause"]

    def act(self, action: str, given: JsonObject, now_ns: int) -> None:
        if action not in self.actions():
            raise InputError("That cannot be done now.")
        self._now_ns = now_ns
        match action:
            case "measure":
                self._check = GazeCheck(), now_ns + CHECK_NS
            case "go_on" | "correct":
                self._note("check_closed", corrects=action == "correct")
            case "check":
                self._note("check_opened")
            case "start":
                self._start()
            case "end":
                self._note("trial_ended", gaze_loss=self._loss.share(now_ns))
                if not self._design["ratings"]:
                    self._note("trial_rated", ratings={})
            case "repeat":
                self._note("trial_repeated")
            case "rate":
                self._note("trial_rated", ratings=self._checked(given.get("ratings")))
            case "skip_rating":
                self._note("trial_rated", ratings={})
            case "note":
                self._add_note(given.get("text"))
            case "pause" | "resume":
                self._note(f"{action}d")

    def add_question(self, fields: JsonObject, now_ns: int) -> None:
        """Again whenever more is known of it. One asked outside a trial is left out."""
        self._now_ns = now_ns
        if self.history.attempt_of(fields["start_ns"]):
            self._note("question", **fields)

    def add_gaze(self, sample: GazeSample) -> None:
        self._loss.add(sample)
        if self._check:
            self._check[0].add_gaze(sample)

    def add_frame(self, frame: Frame, camera: Camera) -> None:
        if self._check:
            self._check[0].add_frame(frame, camera)

    def tick(self, now_ns: int) -> None:
        if self._check and now_ns >= self._check[1]:
            (check, _), self._check, self._now_ns = self._check, None, now_ns
            self._note("check_measured", **check.result())

    def view(self) -> JsonObject:
        history, design = self.history, self._design
        condition, task = history.plan[history.trial - 1]
        return {
            "design": design,
            "speaks": history.opening["settings"]["speak"] != "off",
            "participant": self._participant.id,
            "order": history.enrolment["order"],
            "plan": history.plan,
            "stage": history.stage,
            "trial": history.trial,
            "finished": history.finished,
            "attempts": len(history.attempts),
            "again": history.last.outcome if history.last and not history.last.counts else "",
            "condition": condition,
            "task": task,
            "measuring": self.is_measuring,
            "check": history.check,
            "notes": [{key: each[key] for key in ("trial", "text")} for each in history.notes],
        }

    def _start(self) -> None:
        trial = self.history.trial
        condition, task = self.history.plan[trial - 1]
        attempt = 1 + sum(each.trial == trial for each in self.history.attempts)
        self._note("trial_started", trial=trial, attempt=attempt, condition=condition, task=task)
        self._loss = GazeLoss(self._now_ns)

    def _add_note(self, text: object) -> None:
        """It is about the trial in hand, or else the last one."""
        if not (isinstance(text, str) and 0 < len(text.strip()) <= _MOST_NOTE_CHARACTERS):
            raise InputError(f"A note is from 1 to {_MOST_NOTE_CHARACTERS} characters.")
        trial = self.history.last.trial if self.history.last else 1
        self._note("note", trial=trial, text=text.strip())

    def _checked(self, ratings: Any) -> dict[str, int]:
        names, most = self._design["ratings"], self._design["rating_points"]
        if not (isinstance(ratings, dict) and ratings.keys() == names.keys()) or not all(
            type(mark) is int and 1 <= mark <= most for mark in ratings.values()
        ):
            raise InputError(f"Give each of the ratings, from 1 to {most}.")
        return ratings

    def _note(self, kind: str, **fields: Any) -> None:
        event = {"event": kind, "stamp_ns": self._now_ns, **fields}
        self._participant.note(event)
        self.history.add(event)
        self._tell(event)


def event_marker(event: JsonObject) -> str:
    """The event in a few words, for the bag's and the headset's markers; or none."""
    kind = event["event"]
    if kind == "trial_started":
        return "trial {trial} started, attempt {attempt}: {condition}: {task}".format_map(event)
    if kind == "enrolled":
        return f"participant {event['participant']}"
    marked = kind.startswith("trial_") or kind in ("check_measured", "paused", "resumed")
    return kind.replace("_", " ") if marked else ""
