"""Parsing of a study's YAML file: its settings, conditions, tasks and rating statements."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gaze_core.errors import InputError, suggestion
from gaze_core.settings import Settings, check_all, definitions, read_mapping, setting, yaml_section
from gaze_tracker.settings import QUERY_GROUPS
from gaze_vlm.settings import MODEL_GROUPS

CONDITION_GROUPS = (*MODEL_GROUPS, *QUERY_GROUPS)
"""The settings groups that a condition may set, because they can change while the graph runs."""
_MAX_ENTRIES = {"conditions": 12, "tasks": 200, "ratings": 20}
_SECTIONS = ("settings", *_MAX_ENTRIES)


@dataclass(frozen=True)
class StudySettings(Settings):
    """Study file"""

    title: str = setting("", "The study's title. The default is the name of its file.")
    rig: str = setting("neon", "A rig's name, or the path of its file relative to the study file.")
    tasks_in: str = setting(
        "every_condition",
        "Whether a participant does each task in every condition, or in only one.",
        choices=("every_condition", "one_condition"),
    )
    rating_points: int = setting(7, "The number of points on the rating scale.", within=(2, 11))
    rating_low: str = setting("Strongly disagree", "The label of the lowest rating, 1.")
    rating_high: str = setting("Strongly agree", "The label of the highest rating.")


@dataclass(frozen=True)
class StudyDesign:
    """The content of a study file. `settings` and `conditions` are not validated yet."""

    study: StudySettings
    settings: dict[Any, Any]
    conditions: dict[str, dict[Any, Any]]
    """Each condition's settings, by its name."""
    tasks: dict[str, str]
    """Each task's instruction, by its name."""
    ratings: dict[str, str]
    """Each statement that participants rate after a trial, by its name."""


def read_design(path: Path) -> StudyDesign:
    """Read a study file, ignoring the case of its top-level keys. Raise InputError if invalid."""
    content = {str(key).strip().lower(): value for key, value in read_mapping(path).items()}
    known = [*_SECTIONS, *definitions([StudySettings])]
    for key in content:
        if key.replace("-", "_") not in known:
            raise InputError(f"{path}: '{key}' is not part of a study.{suggestion(key, known)}")
    scalars = {key: value for key, value in content.items() if key not in _SECTIONS}
    study = StudySettings.pick(
        {"title": path.stem} | check_all(scalars, [StudySettings], str(path))
    )
    conditions = _named_entries(content, "conditions", path)
    tasks = _named_entries(content, "tasks", path)
    ratings = _named_entries(content, "ratings", path)
    if not (conditions and tasks):
        raise InputError(f"{path}: the study lists no {'tasks' if conditions else 'conditions'}.")
    if study.tasks_in == "one_condition" and len(tasks) % len(conditions):
        raise InputError(
            f"{path}: {len(tasks)} tasks cannot be divided evenly among {len(conditions)} "
            "conditions. Add or remove tasks, or set tasks_in: every_condition."
        )
    return StudyDesign(
        study=study,
        settings=yaml_section(content.get("settings"), f"{path}, settings"),
        conditions={
            name: yaml_section(settings, f"{path}, condition '{name}'")
            for name, settings in conditions.items()
        },
        tasks=_parse_sentences(tasks, f"{path}, task"),
        ratings=_parse_sentences(ratings, f"{path}, rating"),
    )


def _named_entries(content: dict[str, Any], section: str, path: Path) -> dict[str, Any]:
    """Return a section's entries by name. Tasks in a plain list become "task 1", "task 2", ..."""
    value = content.get(section)
    if section == "tasks" and isinstance(value, list):
        value = {f"task {number}": text for number, text in enumerate(value, 1)}
    entries = yaml_section(value, f"{path}, {section}")
    if len(entries) > _MAX_ENTRIES[section]:
        raise InputError(f"{path}: {len(entries)} {section}; the limit is {_MAX_ENTRIES[section]}.")
    by_name = {str(name).strip(): entry for name, entry in entries.items()}
    if len({name.casefold() for name in by_name if name}) < len(entries):
        raise InputError(f"{path}: two {section} have the same name, or one has no name.")
    return by_name


def _parse_sentences(entries: dict[str, Any], where: str) -> dict[str, str]:
    for name, text in entries.items():
        if not (isinstance(text, str | int) and str(text).strip()):
            raise InputError(f"{where} '{name}': expected a sentence. Quote it if it has a colon.")
    return {name: str(text).strip() for name, text in entries.items()}
