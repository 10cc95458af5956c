"""The help pages and `--version`."""

import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from askgaze.cli.command_table import COMMANDS
from askgaze.cli.parser import parse_command_line
from gaze_core.settings import definitions
from making import run

MAX_LINES, COLUMNS = 60, 80


@pytest.fixture
def printed(capfd, monkeypatch):
    """What a command line prints in an 80-column terminal. The command must succeed."""
    monkeypatch.setenv("COLUMNS", str(COLUMNS))

    def output_of(*arguments):
        status, output, errors = run(capfd, *arguments)
        assert (status, errors) == (0, "")
        return output

    return output_of


def listed_flags(help_page):
    return re.findall(r"^  (--[\w-]+)", help_page, re.MULTILINE)


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_fits_in_60_lines_of_80_columns(printed, command):
    lines = printed(*command.split(), "--help").splitlines()
    assert len(lines) <= MAX_LINES
    assert [line for line in lines if len(line) > COLUMNS] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_help_ends_with_examples_that_parse(printed, command):
    heading, *examples = printed(command, "--help").split("\n\n")[-1].splitlines()
    assert heading in ("example:", "examples:")
    assert examples
    for example in examples:
        program, *argv = shlex.split(example)
        _, arguments = parse_command_line(argv)
        assert (program, arguments.command) == ("askgaze", command)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_explains_every_flag_in_its_usage_line_and_examples(printed, command):
    page = printed(command, "--help")
    usage, *_, examples = page.split("\n\n")
    assert set(re.findall(r"--[\w-]+", usage + examples)) <= set(listed_flags(page))


def test_help_shows_a_commands_own_arguments_before_its_main_settings(printed):
    flags = listed_flags(printed("ask", "--help"))
    assert flags[:5] == ["--gaze", "--question", "--audio", "--json", "--method"]
    assert "--sigma-deg" not in flags


@pytest.mark.parametrize("command", COMMANDS)
def test_help_all_shows_each_setting_once(printed, command):
    flags = listed_flags(printed(command, "--help-all"))
    # `recording` is a positional argument.
    settings = definitions(COMMANDS[command].settings).keys() - {"recording"}
    assert {f"--{name.replace('_', '-')}" for name in settings} <= set(flags)
    assert len(flags) == len(set(flags))


def test_help_all_shows_a_boolean_as_the_user_types_it(printed):
    page = " ".join(printed("live", "--help-all").split())
    assert re.search(r"--backup on\|off .*? Default: (\w+)\.", page)[1] == "off"


def test_the_top_level_help_lists_every_command_under_a_heading(printed):
    sections = dict(re.findall(r"^(\w[\w ]+):\n((?:  .*\n)+)", printed("--help"), re.MULTILINE))
    listed = {
        heading: re.findall(r"^  (\w+)", lines, re.MULTILINE) for heading, lines in sections.items()
    }
    assert listed["answering questions"] == ["demo", "ask", "replay", "live"]
    assert [name for names in listed.values() for name in names] == list(COMMANDS)


def test_version_prints_the_projects_version(printed):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert printed("--version") == f"askgaze {project['version']}\n"


@pytest.mark.parametrize("arguments", [["--help"], ["replay", "--help-all"]], ids=" ".join)
def test_help_loads_neither_torch_nor_ros(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "askgaze", *arguments]
    import_log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    packages = {line.split("|")[-1].strip().split(".")[0] for line in import_log.splitlines()}
    assert "askgaze" in packages
    assert packages & {"torch", "transformers", "rclpy", "onnxruntime"} == set()
