"""A results folder read back: the latest run's conditions, each with its rows by question."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from gaze_core.files.jsonl import JsonObject
from gaze_lab.datasets.settings import DatasetSettings
from gaze_lab.evaluation.results_store import ResultsStore
from gaze_sim.wearer.settings import WearerSettings
from gaze_study.copy_log import log_copy

Question = tuple[str, int]
"""A recording's name, and the question's number in it."""


@dataclass(frozen=True)
class Outcome:
    """A condition's rows. `against` is the label of the condition that it is compared with."""

    label: str
    name: str
    key: str
    against: str
    wearer: str
    settings: JsonObject
    rows: dict[Question, JsonObject]


class ExperimentResults:
    def __init__(self, folder: Path) -> None:
        self.store = ResultsStore(folder)
        self.manifest = self.store.manifest()
        order = {name: place for place, name in enumerate(self.manifest["recordings"])}
        by_key: dict[str, dict[Question, JsonObject]] = defaultdict(dict)
        for row in self.store.read("rows"):
            if row["recording"] in order:
                by_key[row["key"]][row["recording"], row["number"]] = row
        self.outcomes = {
            each["label"]: Outcome(
                **each,
                rows=dict(
                    sorted(by_key[each["key"]].items(), key=lambda r: (order[r[0][0]], r[0][1]))
                ),
            )
            for each in self.manifest["conditions"]
        }
        wearers = {each.wearer for each in self.outcomes.values()}
        found = {(row["recording"], row["wearer"]): row for row in self.store.read("quality")}
        self.qualities = [
            found[name, wearer]
            for name in order
            for wearer in sorted(wearers)
            if (name, wearer) in found
        ]

    def log_copy(self, kind: str, path: Path) -> None:
        if DatasetSettings.pick(self.manifest["dataset"]).is_private:
            log_copy(self.store.folder, kind, path)

    def wearer_label(self, key: str) -> str:
        """The simulated wearer's dials that are not at their defaults, in words."""
        if self.manifest["dataset"]["kind"] != "coco":
            return "as recorded"
        settings = next(each.settings for each in self.outcomes.values() if each.wearer == key)
        defaults = WearerSettings().values().items()
        turned = [
            f"{k}={settings[k]:g}" for k, usual in defaults if settings.get(k, usual) != usual
        ]
        return ", ".join(["simulated", *turned])

    def pairs(self, outcome: Outcome) -> list[tuple[JsonObject, JsonObject]]:
        """Each of its rows with its rival's row for the same question."""
        rival = self.outcomes[outcome.against].rows if outcome.against else {}
        return [
            (row, rival[question]) for question, row in outcome.rows.items() if question in rival
        ]
