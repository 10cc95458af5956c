"""A study's data. All that is known of a participant is in one folder."""

import json
import re
from itertools import count
from pathlib import Path

from filelock import FileLock

from gaze_core.errors import InputError, suggestion, writing
from gaze_core.files.json_files import as_input_error, read_versioned_json
from gaze_core.files.jsonl import JsonObject, append_rows, read_rows
from gaze_core.files.text import write_atomically
from gaze_study.counterbalancing import plan
from gaze_study.session_state import SessionState

FORMAT_VERSION = 1
_DESIGN_FILE = "study.json"
_FIXED = ("conditions", "tasks", "tasks_in", "ratings", "rating_points")


def validate_name(kind: str, name: str) -> str:
    if not re.fullmatch(r"\w[\w-]{0,39}", name):
        raise InputError(f"The {kind} is '{name}', but must be up to 40 letters, digits, _ and -.")
    return name


def same_but_for_case(kind: str, name: str, known: list[str]) -> None:
    """Some disks would take them for one, and so would some people."""
    for other in known:
        if other != name and other.casefold() == name.casefold():
            raise InputError(f"There is a {kind} '{other}'. Is '{name}' the same, or another?")


class Participant:
    def __init__(self, folder: Path) -> None:
        self.folder, self.id = folder, folder.name
        self._journal = folder / "journal.jsonl"

    def history(self) -> SessionState:
        with as_input_error(self._journal):
            return SessionState(read_rows(self._journal))

    def note(self, event: JsonObject) -> None:
        with writing(self._journal):
            append_rows(self._journal, [event], synced=True)

    def next_bag_path(self) -> Path:
        """Each start of a session has its own."""
        return next(path for n in count(1) if not (path := self.folder / f"bag-{n}").exists())


class Study:
    """`design` is what the first participant met, and so what all must."""

    def __init__(self, folder: Path) -> None:
        if not (folder / _DESIGN_FILE).exists():
            raise InputError(f"{folder}: it is not the --out of askgaze study.")
        self.folder = folder
        self.design = read_versioned_json(folder / _DESIGN_FILE, FORMAT_VERSION)

    @classmethod
    def begin(cls, folder: Path, design: JsonObject) -> "Study":
        if (folder / _DESIGN_FILE).exists() and (earlier := cls(folder)).participants():
            for name in _FIXED:
                # As text, since the order of conditions and tasks decides who gets which.
                if json.dumps(earlier.design[name]) != json.dumps(design[name]):
                    raise InputError(
                        f"{folder}: its participants had other {name}; see {_DESIGN_FILE} there. "
                        "Put them back as they were, or choose a new --out."
                    )
        with writing(folder):
            content = json.dumps({"format_version": FORMAT_VERSION, **design}, indent=1)
            write_atomically(folder / _DESIGN_FILE, content.encode() + b"\n")
        return cls(folder)

    def participants(self) -> list[Participant]:
        journals = sorted(self.folder.glob("participants/*/journal.jsonl"))
        return [Participant(path.parent) for path in journals]

    def participant(self, name: str) -> Participant:
        known = {each.id: each for each in self.participants()}
        if name not in known:
            raise InputError(f"{self.folder}: no participant '{name}'.{suggestion(name, known)}")
        return known[name]

    def enrol(self, name: str, now_ns: int) -> Participant:
        """A new participant takes the first order that nobody has, so one replaces the deleted."""
        participant = Participant(self.folder / "participants" / validate_name("participant", name))
        with writing(self.folder), FileLock(self.folder / ".lock"):
            others = self.participants()
            same_but_for_case("participant", name, [each.id for each in others])
            if not participant.history().enrolment:
                taken = {each.history().enrolment.get("order") for each in others}
                order = next(number for number in count(1) if number not in taken)
                conditions, tasks = ([*self.design[each]] for each in ("conditions", "tasks"))
                trials = plan(
                    conditions, tasks, self.design["tasks_in"] == "one_condition", order - 1
                )
                participant.folder.mkdir(parents=True, exist_ok=True)
                event = {"event": "enrolled", "stamp_ns": now_ns, "participant": name}
                participant.note(event | {"order": order, "plan": trials})
        return participant
