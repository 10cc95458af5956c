"""Blinded sheets on which people rate answers from 1 to 10, as in GLARIFY's study."""

import math
import random
import shutil
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

from gaze_core.errors import InputError
from gaze_core.files.digests import json_digest
from gaze_core.files.jsonl import JsonObject
from gaze_core.files.spreadsheets import write_csv
from gaze_lab.evaluation.results import ExperimentResults
from gaze_tracker.recordings.tables import read_table

ASPECTS = ("factuality", "helpfulness", "trust")


def item_of(row: JsonObject) -> str:
    """It hides the condition. Conditions that gave the same answer share one item and its marks."""
    return (
        "r"
        + json_digest([row["recording"], row["number"], row.get("question"), row.get("answer")])[
            :10
        ]
    )


def write_sheet(results: ExperimentResults, path: Path, questions: int) -> int:
    """A sheet of every answer to some of the questions, shuffled, with pictures beside it."""
    if path.exists():
        raise InputError(f"{path} exists, and may hold ratings. Choose a new name.")
    answered = defaultdict(list)
    for outcome in results.outcomes.values():
        for question, row in outcome.rows.items():
            if "answer" in row:
                answered[question].append(row)
    if not answered:
        raise InputError(f"{results.store.folder}: it holds no answers to rate.")

    results.log_copy("sheet", path)
    chance, lines = random.Random(0), {}
    pictures = path.with_name(f"{path.stem}-pictures")
    for question in chance.sample(list(answered), min(questions, len(answered))):
        rows = answered[question]
        # One picture for all of a question's answers, since each condition's own would reveal it.
        scene, shown = results.store.picture(rows[0].get("scene", "")), ""
        if scene.exists():
            pictures.mkdir(parents=True, exist_ok=True)
            shown = Path(pictures.name, Path(shutil.copy(scene, pictures)).name).as_posix()
        for row in rows:
            line = {"picture": shown, "question": row["question"], "answer": row["answer"]}
            lines[item_of(row)] = line | dict.fromkeys(ASPECTS, "")
    order = chance.sample(sorted(lines), len(lines))
    write_csv(path, ({"item": item, **lines[item]} for item in order))
    return len(lines)


def read_sheet(results: ExperimentResults, path: Path, rater: str) -> int:
    """Store a sheet's marks, all or none, and count the answers rated. Empty cells are skipped."""
    known = {item_of(row) for each in results.outcomes.values() for row in each.rows.values()}
    _, lines = read_table(path, {"item", *ASPECTS}.issubset, "item, " + ", ".join(ASPECTS))
    rated: dict[str, dict[str, float]] = {}
    for line in lines:
        marks = {name: mark for name in ASPECTS if not math.isnan(mark := line.number(name))}
        item = line.cells.get("item", "").strip().lower()
        if not marks:
            continue
        if item not in known:
            raise InputError(f"{line.where}: item '{item}' is not from {results.store.folder}.")
        for name, mark in marks.items():
            if not 1 <= mark <= 10:
                raise InputError(f"{line.where}: {name} is {mark:g}, but must be from 1 to 10.")
        if rated.setdefault(item, marks) != marks:
            raise InputError(f"{line.where}: item '{item}' is rated twice, differently.")
    if not rated:
        raise InputError(f"{path}: no answer is rated in it.")
    results.store.append("ratings", ({"rater": rater, "item": i, **m} for i, m in rated.items()))
    return len(rated)


class Ratings:
    """A rater's later marks for an item replace their earlier ones."""

    def __init__(self, results: ExperimentResults) -> None:
        self._by_item: dict[str, dict[str, JsonObject]] = defaultdict(dict)
        for marks in results.store.read("ratings"):
            self._by_item[marks["item"]][marks["rater"]] = marks

    def measure(self, aspect: str) -> Callable[[JsonObject], float | None]:
        def mean_mark(row: JsonObject) -> float | None:
            raters = self._by_item.get(item_of(row), {}) if self._by_item else {}
            marks = [each[aspect] for each in raters.values() if aspect in each]
            return fmean(marks) if marks else None

        return mean_mark
