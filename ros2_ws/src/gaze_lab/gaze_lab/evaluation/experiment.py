"""An experiment's YAML file: a dataset, and conditions whose lists of values expand to a grid."""

import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from math import prod
from pathlib import Path
from typing import Any

from gaze_core.errors import InputError, suggestion
from gaze_core.files.digests import json_digest
from gaze_core.settings import Value, check_all, definitions, read_mapping, yaml_section
from gaze_lab.datasets.settings import DatasetSettings
from gaze_lab.evaluation.baselines import BaselineSettings
from gaze_lab.scoring.settings import JudgeSettings
from gaze_sim.wearer.settings import WearerSettings
from gaze_tracker.recordings.settings import SOURCE_GROUPS
from gaze_tracker.settings import QUERY_GROUPS
from gaze_vlm.glarify.checkpoint import find_checkpoint
from gaze_vlm.preset import Preset, find_model
from gaze_vlm.settings import MethodSettings, ModelSettings
from speech.settings import SpeechSettings

NO_MODEL = "none"
WORDING = ("prompt", "naming_prompt", "naming_reply_start", "two_scale_preface")
_GROUPS = (WearerSettings, *QUERY_GROUPS, BaselineSettings, MethodSettings, ModelSettings)
_DEFAULTS = {name: value for group in _GROUPS for name, value in group().values().items()}
_READING = (*SOURCE_GROUPS, SpeechSettings)
_SECTIONS = ("title", "dataset", "settings", "conditions", "against", "judge")
_MOST_CONDITIONS = 5000


@dataclass(frozen=True)
class Condition:
    """One row of a table. `given` is what the file says, and `varied` the part from its lists."""

    name: str
    given: dict[str, Value]
    varied: dict[str, Value] = field(default_factory=dict)
    against: str = ""

    @property
    def label(self) -> str:
        varied = ", ".join(f"{name}={value}" for name, value in self.varied.items())
        return f"{self.name} ({varied})" if varied else self.name

    @property
    def values(self) -> dict[str, Value]:
        return _DEFAULTS | self.given


@dataclass(frozen=True)
class Experiment:
    title: str
    dataset: DatasetSettings
    reading: tuple[tuple[str, Value], ...]
    conditions: tuple[Condition, ...]
    judge: JudgeSettings

    def key(self, condition: Condition) -> str:
        """Rows are reused only under this. It leaves out the data's place and count."""
        dataset = replace(self.dataset, path="", count=0, boxes=Path(self.dataset.boxes).name)
        drawn = {k: v for k, v in dataset.values().items() if v or k not in ("categories", "coder")}
        return json_digest([drawn, self.reading, _deciding(condition.values)])[:12]


def _deciding(values: dict[str, Value]) -> dict[str, Value]:
    """Settings count where they can change a row, and a checkpoint counts by its weights."""
    idle = {name for name in ("question_as", "voice") if values[name] == _DEFAULTS[name]}
    if values["method"] != "glarify":
        idle |= {"checkpoint", "max_reasoning_tokens"}
        idle |= {name for name in values if name.startswith("glarify_")}
    elif values["model"] != NO_MODEL:
        weights = _checkpoint_weights(str(values["checkpoint"]), ModelSettings.pick(values))
        values = values | {"checkpoint": weights}
    return {name: value for name, value in values.items() if name not in idle}


def _checkpoint_weights(name: str, model: ModelSettings) -> str:
    return find_checkpoint(name, find_model(model)[0].source).description.weights_sha256


def read_experiment(path: Path, data: str = "") -> Experiment:
    """`data` replaces the dataset's path. Paths in the file count from the file's folder."""
    sections = {str(key).strip().lower(): value for key, value in read_mapping(path).items()}
    for name in sections.keys() - set(_SECTIONS):
        raise InputError(f"{path}: '{name}' is not a section.{suggestion(name, _SECTIONS)}")

    def section(name: str) -> dict[Any, Any]:
        return yaml_section(sections.get(name), f"{path}, {name}")

    source = check_all(section("dataset"), (DatasetSettings, *_READING), f"{path}, dataset")
    for name in ("path", "boxes"):
        if source.get(name):
            source[name] = str((path.parent / Path(str(source[name])).expanduser()).resolve())
    if data:
        source["path"] = str(Path(data).expanduser().resolve())
    reading = tuple(sorted((k, v) for k, v in source.items() if k in definitions(_READING)))

    conditions: list[Condition] = []
    for name, own in section("conditions").items():
        where = f"{path}, condition '{name}'"
        shared = {"against": sections.get("against") or ""} | section("settings")
        conditions += _expanded(str(name), shared | yaml_section(own, where), where)
    if not conditions:
        raise InputError(f"{path}: it lists no conditions.")
    return Experiment(
        str(sections.get("title") or path.stem),
        DatasetSettings.pick(source),
        reading,
        tuple(replace(c, against=_rival(c, conditions, path)) for c in conditions),
        JudgeSettings.pick(check_all(section("judge"), [JudgeSettings], f"{path}, judge")),
    )


def _expanded(name: str, listed: dict[Any, Any], where: str) -> Iterator[Condition]:
    """Every combination of the lists' values, or `tries` of them drawn at random."""
    against, tries = str(listed.pop("against") or ""), listed.pop("tries", None)
    if tries is not None and (type(tries) is not int or tries < 1):
        raise InputError(f"{where}: tries is {tries!r}, but must be a whole number above 0.")
    lists = {key: value for key, value in listed.items() if isinstance(value, list)}
    fixed = _checked({key: value for key, value in listed.items() if key not in lists}, where)
    for key, options in lists.items():
        if len({str(_checked({key: each}, where)) for each in options}) < max(1, len(options)):
            raise InputError(f"{where}: the list for {key} is empty or holds a value twice.")
    total = prod(map(len, lists.values()))
    count = min(tries or total, total)
    if count > _MOST_CONDITIONS or total > 2**62:
        raise InputError(f"{where}: {total} combinations; the limit is {_MOST_CONDITIONS} tries.")
    for index in sorted(random.Random(0).sample(range(total), count)):
        chosen = {}
        for key, options in reversed(lists.items()):
            index, place = divmod(index, len(options))
            chosen[key] = options[place]
        varied = _checked(dict(reversed(chosen.items())), where)
        yield Condition(name, fixed | varied, varied, against)


def _checked(values: Mapping[Any, Any], where: str) -> dict[str, Value]:
    checked = check_all(values, (*_GROUPS, Preset), where)
    for name in (checked.keys() & definitions([Preset]).keys()) - set(WORDING):
        raise InputError(f"{where}: {name} belongs in a preset file, which model can name.")
    if "{question}" not in str(checked.get("prompt", "{question}")):
        raise InputError(f"{where}: prompt must contain {{question}}.")
    return checked


def _rival(condition: Condition, conditions: list[Condition], path: Path) -> str:
    """The label of the condition named by `against` that agrees on every value varied in both."""
    if condition.against in ("", condition.name):
        return ""
    named = [each for each in conditions if each.name == condition.against]
    if not named:
        hint = suggestion(condition.against, {each.name for each in conditions})
        raise InputError(f"{path}: against is '{condition.against}', which is no condition.{hint}")
    own = condition.values
    matching = [each for each in named if all(own.get(k) == v for k, v in each.varied.items())]
    if len(matching) != 1:
        raise InputError(f"{path}: no one '{condition.against}' matches '{condition.label}'.")
    return matching[0].label
