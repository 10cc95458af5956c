"""The docs' own examples work. Those of docs/extending.md are run by the tests of plugins."""

import re
from contextlib import nullcontext
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import yaml
from skimage import data as photographs

from askgaze.cli.parser import parse_command_line
from askgaze.configuration import ALL_GROUPS, configured
from askgaze.study_settings import study_settings
from doc_examples import PAGES, ROOT, askgaze_commands, code_blocks, shell_lines
from gaze_core.images import frame_from_rgb, resize
from gaze_core.plugins import unchecked_plugin_names
from gaze_core.settings import check_all, read_settings
from gaze_lab.evaluation.experiment import read_experiment
from gaze_lab.intent.own_examples import read_own_examples
from gaze_study.design import read_design
from gaze_vlm.preset import Preset
from making import run

COMMANDS = sorted({tuple(words) for page in PAGES for words in askgaze_commands(page)})
YAML_EXAMPLES = [
    pytest.param(text, id=f"{page} {number}")
    for page in PAGES
    for number, text in enumerate(code_blocks(page, "yaml"), 1)
]


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_examples_are_found():
    assert ("demo",) in COMMANDS
    assert len(COMMANDS) > 20
    assert YAML_EXAMPLES


@pytest.mark.parametrize("words", COMMANDS, ids=" ".join)
def test_a_command_line_is_accepted(words, capfd):
    if {"--help", "--help-all", "--version"} & set(words):
        assert run(capfd, *words)[0] == 0
        return
    for flag, value in pairwise(words):
        if flag == "--config" and value.endswith(".yaml"):  # The reader's own file.
            Path(value).parent.mkdir(exist_ok=True)
            Path(value).touch()
    may_name_plugin = list(words) in askgaze_commands("docs/extending.md")
    with unchecked_plugin_names() if may_name_plugin else nullcontext():
        _, arguments = parse_command_line(words)
    assert arguments.command == words[0]
    shipped = [word for word in words if word.startswith(("examples/", "experiments/"))]
    assert [path for path in shipped if "NAME" not in path and not (ROOT / path).exists()] == []


def test_a_command_within_a_sentence_or_a_table_has_the_flags_that_it_is_shown_with(capfd):
    text = "".join((ROOT / page).read_text() for page in PAGES)
    shown = {}
    for command, rest in re.findall(r"`(?:askgaze|\./run) (?!test|lint)([a-z]+)([^`\n]*)`", text):
        shown.setdefault(command, set()).update(re.findall(r"--[\w-]+", rest))
    assert "--gaze" in shown["ask"]
    for command, flags in shown.items():
        status, help_page, _ = run(capfd, command, "--help-all")
        assert status == 0, command
        assert flags - set(re.findall(r"--[\w-]+", help_page)) == set(), command


def test_the_launch_arguments_and_parameters_are_settings_with_valid_values():
    lines = [words for page in PAGES for words in shell_lines(page) if "ros2" in words]
    given = [word.split(":=") for words in lines for word in words if ":=" in word]
    given += [words[-2:] for words in lines if words[1:3] == ["param", "set"]]
    assert given
    for name, value in given:
        if name not in ("__ns", "__node", "rig", "rviz", "config", "params_file"):
            assert name in check_all({name: value}, ALL_GROUPS)


@pytest.mark.parametrize("text", YAML_EXAMPLES)
def test_a_yaml_example_loads_as_its_kind_of_file(text):
    keys, path = yaml.safe_load(text).keys(), Path("example.yaml")
    if keys == {"judge"}:  # A section of an experiment.
        text += "conditions: {default: }\n"
    path.write_text(text)
    if "tasks" in keys:
        assert study_settings(read_design(path), path, None, {}).conditions
    elif keys & {"conditions", "judge"}:
        assert read_experiment(path).conditions
    elif "stop" in keys:
        assert len(read_own_examples(path)) == 3
    elif "source" in keys:
        assert Preset.pick(read_settings(path, [Preset])).source
    else:
        assert configured([str(path)], {})


def test_the_references_program_names_and_outlines_the_cat_at_the_top_right(capsys):
    scene = np.full((600, 800, 3), 235, np.uint8)
    scene[70:230, 480:720] = resize(photographs.chelsea(), 240, 160)
    Path("askgaze-demo").mkdir()
    Path("askgaze-demo/q1.jpg").write_bytes(frame_from_rgb(0, scene).data)

    exec("\n".join(code_blocks("docs/reference.md", "python")), {})

    printed = capsys.readouterr().out
    assert re.search(r"\bcat\b", printed)
    box = re.search(r"Box\(x0=(\d+), y0=(\d+), x1=(\d+), y1=(\d+)\)", printed)
    assert [*map(int, box.groups())] == pytest.approx([480, 70, 720, 230], abs=50)
