"""A study's YAML file: its conditions, its tasks, and what participants rate."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gaze_core.errors import InputError, suggestion
from gaze_core.settings import Settings, check_all, definitions, read_mapping, setting, yaml_section
from gaze_tracker.settings import QUERY_GROUPS
from gaze_vlm.settings import MODEL_GROUPS

CONDITION_GROUPS = (*MODEL_GROUPS, *QUERY_GROUPS)
"""The settings that can change while the graph runs."""
_SECTIONS = ("settings", "conditions", "tasks", "ratings")
_MOST = {"conditions": 12, "tasks": 200, "ratings": 20}


@dataclass(frozen=True)
class StudySettings(Settings):
    """Study file"""

    title: str = setting("", "The study's name; by default the file's.")
    rig: str = setting("neon", "A rig's name, or its file, counted from the study's.")
    tasks_in: str = setting(
        "every_condition",
        "A participant does each task in every condition, or in only one of them.",
        choices=("every_condition", "one_condition"),
    )
    rating_points: int = setting(7, "Ratings run from 1 to this.", within=(2, 11))
    rating_low: str = setting("Strongly disagree", "The words for 1.")
    rating_high: str = setting("Strongly agree", "The words for the highest rating.")


@dataclass(frozen=True)
class StudyDesign:
    """Settings are as they were typed. A task's text is its instruction, a rating's its claim."""

    study: StudySettings
    settings: dict[Any, Any]
    conditions: dict[str, dict[Any, Any]]
    tasks: dict[str, str]
    ratings: dict[str, str]


def read_design(path: Path) -> StudyDesign:
    given = {str(key).strip().lower(): value for key, value in read_mapping(path).items()}
    known = [*_SECTIONS, *definitions([StudySettings])]
    for name in given:
        if name.replace("-", "_") not in known:
            raise InputError(f"{path}: '{name}' is not part of a study.{suggestion(name, known)}")
    scalars = {name: value for name, value in given.items() if name not in _SECTIONS}
    study = StudySettings.pick(
        {"title": path.stem} | check_all(scalars, [StudySettings], str(path))
    )
    conditions, tasks, ratings = (_named(given.get(each), path, each) for each in _MOST)
    if not (conditions and tasks):
        raise InputError(f"{path}: it lists no {'tasks' if conditions else 'conditions'}.")
    if study.tasks_in == "one_condition" and len(tasks) % len(conditions):
        raise InputError(
            f"{path}: {len(tasks)} tasks cannot be shared evenly among {len(conditions)} "
            "conditions. Add or drop some, or set tasks_in: every_condition."
        )
    return StudyDesign(
        study,
        yaml_section(given.get("settings"), f"{path}, settings"),
        {
            name: yaml_section(own, f"{path}, condition '{name}'")
            for name, own in conditions.items()
        },
        _sentences(tasks, f"{path}, task"),
        _sentences(ratings, f"{path}, rating"),
    )


def _named(content: object, path: Path, section: str) -> dict[str, Any]:
    """Tasks may be a plain list, and are then numbered."""
    if section == "tasks" and isinstance(content, list):
        content = {f"task {number}": text for number, text in enumerate(content, 1)}
    entries = yaml_section(content, f"{path}, {section}")
    if len(entries) > _MOST[section]:
        raise InputError(f"{path}: {len(entries)} {section}; the limit is {_MOST[section]}.")
    named = {str(name).strip(): value for name, value in entries.items()}
    if len({name.casefold() for name in named if name}) < len(entries):
        raise InputError(f"{path}: two {section} have the same name, or one has none.")
    return named


def _sentences(entries: dict[str, Any], where: str) -> dict[str, str]:
    for name, text in entries.items():
        if not (isinstance(text, str | int) and str(text).strip()):
            raise InputError(f"{where} '{name}': expected a sentence. Quote one that has a colon.")
    return {name: str(text).strip() for name, text in entries.items()}
