"""Loads a results folder: the conditions of its latest run, each with its rows by question."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from gaze_core.files.jsonl import JsonObject
from gaze_lab.datasets.settings import DatasetSettings
from gaze_lab.evaluation.results_store import ResultsStore
from gaze_sim.wearer.settings import WearerSettings
from gaze_study.copy_log import log_copy

QuestionKey = tuple[str, int]
"""A recording's name, and the number of a question in that recording."""


@dataclass(frozen=True)
class ConditionResults:
    """One condition's entry in `experiment.json`, with its rows in dataset order."""

    label: str
    name: str
    key: str
    against: str
    """The label of the comparator, the condition that this one is compared with. May be empty."""
    wearer: str
    """A hash of the simulated wearer's settings."""
    settings: JsonObject
    rows: dict[QuestionKey, JsonObject]


class ExperimentResults:
    """The results in a folder. If a question has several rows, the last one is used.

    Raises `InputError` if the folder holds no results.
    """

    def __init__(self, folder: Path) -> None:
        self.store = ResultsStore(folder)
        self.manifest = self.store.manifest()
        order = {name: index for index, name in enumerate(self.manifest["recordings"])}
        rows = [row for row in self.store.read("rows") if row["recording"] in order]
        rows_by_key: dict[str, dict[QuestionKey, JsonObject]] = defaultdict(dict)
        for row in sorted(rows, key=lambda row: (order[row["recording"]], row["number"])):
            rows_by_key[row["key"]][row["recording"], row["number"]] = row
        self.conditions = {
            entry["label"]: ConditionResults(**entry, rows=rows_by_key[entry["key"]])
            for entry in self.manifest["conditions"]
        }
        wearers = sorted({condition.wearer for condition in self.conditions.values()})
        quality = {(row["recording"], row["wearer"]): row for row in self.store.read("quality")}
        self.quality_rows = [
            quality[name, wearer]
            for name in order
            for wearer in wearers
            if (name, wearer) in quality
        ]

    def all_rows(self) -> list[JsonObject]:
        """The rows of every condition."""
        return [row for condition in self.conditions.values() for row in condition.rows.values()]

    def paired_rows(self, condition: ConditionResults) -> list[tuple[JsonObject, JsonObject]]:
        """Pair each of a condition's rows with its comparator's row for the same question."""
        comparator = self.conditions[condition.against].rows if condition.against else {}
        return [(row, comparator[key]) for key, row in condition.rows.items() if key in comparator]

    def log_copy(self, kind: str, path: Path) -> None:
        """Log that participants' data was copied to `path`, so `askgaze forget` can find it."""
        if DatasetSettings.pick(self.manifest["dataset"]).is_private:
            log_copy(self.store.folder, kind, path)

    def wearer_label(self, wearer: str) -> str:
        """Describe the gaze behind a wearer hash, listing the settings that are not defaults."""
        if self.manifest["dataset"]["kind"] != "coco":
            return "as recorded"
        settings = next(c.settings for c in self.conditions.values() if c.wearer == wearer)
        changed = [
            f"{name}={settings[name]:g}"
            for name, default in WearerSettings().values().items()
            if settings.get(name, default) != default
        ]
        return ", ".join(["simulated", *changed])
