"""A study's settings: those that hold for a whole session, and each condition's."""

from dataclasses import dataclass
from pathlib import Path

from askgaze.configuration import STUDY, Groups, Values, configured
from gaze_core.errors import InputError
from gaze_core.files.jsonl import JsonObject
from gaze_core.settings import check_all, definitions
from gaze_study.design import CONDITION_GROUPS, StudyDesign

# A query keeps only ten frames a second.
_DEFAULTS: Values = {"record_frames": "compact", "max_frame_hz": 10}
_OF_THE_MACHINE = ("threads", "server_url", "server_key_variable", "server_timeout_s")
"""These may change between participants."""


@dataclass(frozen=True)
class SessionPlan:
    """Each holds only what was given. A condition's includes the shared ones that it could set."""

    shared: Values
    conditions: dict[str, Values]

    def description(self, design: StudyDesign) -> JsonObject:
        conditions = {
            name: {key: own[key] for key in sorted(own) if key not in _OF_THE_MACHINE}
            for name, own in self.conditions.items()
        }
        parts = {"conditions": conditions, "tasks": design.tasks, "ratings": design.ratings}
        return {name: v for name, v in design.study.values().items() if name != "rig"} | parts

    def in_full(self) -> JsonObject:
        """With the defaults, which a later release may change."""
        fixed = tuple(group for group in STUDY if group not in CONDITION_GROUPS)
        return {
            "settings": _in_full(self.shared, fixed),
            "conditions": {
                k: _in_full(own, CONDITION_GROUPS) for k, own in self.conditions.items()
            },
        }


def study_settings(design: StudyDesign, path: Path, rig: str | None, flags: Values) -> SessionPlan:
    """The rig's file comes first, then the study's settings, the flags, and the condition's own."""
    beside = path.parent / design.study.rig
    rig = rig or (str(beside) if beside.suffix else design.study.rig)
    shared = check_all(design.settings, STUDY, f"{path}, settings")
    shared = _DEFAULTS | configured([rig], shared | flags)
    for name in ("vlm_namespace", "out", "record"):
        if shared.get(name):
            raise InputError(f"A study runs its own model and recordings, so leave out {name}.")
    if shared.get("console_port") == 0:
        raise InputError("A study is run from the console, so console_port cannot be 0.")

    switchable, conditions = definitions(CONDITION_GROUPS), {}
    for name, typed in design.conditions.items():
        own = check_all(typed, STUDY, where := f"{path}, condition '{name}'")
        for key in own.keys() - switchable.keys():
            raise InputError(f"{where}: {key} cannot change during a session. Put it in settings.")
        conditions[name] = {k: v for k, v in shared.items() if k in switchable} | own
    return SessionPlan(shared, conditions)


def _in_full(values: Values, groups: Groups) -> Values:
    return {name: v for group in groups for name, v in group.pick(values).values().items()}
