"""Prints docs/settings.md from the settings' own definitions."""

from dataclasses import fields

from askgaze.configuration import ALL_GROUPS, TRAINING
from gaze_core.settings import Settings, allowed
from gaze_lab.bench.settings import BenchSettings
from gaze_lab.datasets.settings import DatasetSettings
from gaze_lab.evaluation.baselines import BaselineSettings
from gaze_lab.scoring.settings import JudgeSettings
from gaze_sim.wearer.settings import WearerSettings
from gaze_study.design import StudySettings
from gaze_vlm.preset import Preset

LABORATORY = (DatasetSettings, WearerSettings, BaselineSettings, JudgeSettings)
_INTRODUCTION = """\
# Settings

<!-- Written by: python -m askgaze.reference > docs/settings.md -->

One name serves everywhere: `min_region_deg: 25` in a YAML file, `--min-region-deg 25` on the
command line, `min_region_deg:=25` for `ros2 launch`, and a read-only ROS parameter on its node.
A rig's file is applied first, then each `--config`, then the flags. Relative paths count from the
working folder. `--config paper` is GazeVLM as published. A replay raises the defaults of
`max_waiting` and `patience_s`, since a recording loses nothing by waiting.
"""
_LABORATORY = "For the [laboratory](laboratory.md).\n"
_TRAINING = "For [GLARIFY](glarify.md).\n"
_PRESETS = """\
The keys below belong in a model's preset file only: see [Models](models.md).
"""


def settings_page() -> str:
    laboratory = [_table(group, _LABORATORY + "\n") for group in LABORATORY]
    training = [_table(group, _TRAINING + "\n") for group in TRAINING]
    presets = _table(Preset, _PRESETS + "\n")
    graph = map(_table, (*ALL_GROUPS, StudySettings, BenchSettings))
    return "\n".join([_INTRODUCTION, *graph, *laboratory, *training, presets])


def _table(group: type[Settings], preface: str = "") -> str:
    rows = [
        f"| `{each.name}` | {f'`{each.default}`' if each.default != '' else ''} "
        f"| {allowed(each)} | {each.metadata['description']} |\n"
        for each in fields(group)
    ]
    header = "| Name | Default | Takes | Meaning |\n|---|---|---|---|\n"
    return f"## {group.__doc__}\n\n{preface}{header}{''.join(rows)}"


if __name__ == "__main__":
    print(settings_page(), end="")
