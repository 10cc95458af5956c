"""Every name that release 0.1.0 made public still exists. Additions are allowed."""

import inspect
import json
import pkgutil
import re
import runpy
import sys
from dataclasses import fields
from pathlib import Path
from unittest.mock import MagicMock

import pytest

from askgaze.cli.parser import parse_command_line
from askgaze.settings_page import DOCUMENTED_GROUPS
from gaze_core import topics
from gaze_core.errors import InputError
from gaze_core.settings import parse_value
from gaze_vlm.settings import MethodSettings
from making import run

ROOT = Path(__file__).parents[2]
RELEASED = json.loads((Path(__file__).with_name("v1") / "public_surface.json").read_text())
ONE_REQUIRED_ALTERNATIVE = {"ask": ["--question"], "rate": ["--write"]}


def shortest_command_line(command):
    released = RELEASED["commands"][command]
    flags = released["required"] + ONE_REQUIRED_ALTERNATIVE.get(command, [])
    return [command, *["x"] * released["positionals"], *(f"{flag}=x" for flag in flags)]


@pytest.mark.parametrize("command", RELEASED["commands"])
def test_a_command_keeps_its_flags(command, capfd):
    _, help_page, _ = run(capfd, command, "--help-all")
    metavars = dict(re.findall(r"^  (--[\w-]+)( \S+)?", help_page, re.MULTILINE))
    released = RELEASED["commands"][command]
    assert [flag for flag in released["flags"] if not metavars.get(flag)] == []
    assert [switch for switch in released["switches"] if metavars.get(switch) != ""] == []


@pytest.mark.parametrize("command", RELEASED["commands"])
def test_a_command_requires_nothing_new_and_keeps_its_defaults(command):
    command_line = shortest_command_line(command)
    defaults = RELEASED["commands"][command]["defaults"]
    explicit = [f"{flag}={default}" for flag, default in defaults.items()]
    assert parse_command_line(command_line) == parse_command_line(command_line + explicit)


def accepts_released_values(definition, released):
    """Whether a setting has the released default, and takes the released choices and range."""
    values = [*released.get("choices", []), *released.get("within", [])] or ["any text"]
    try:
        for value in values:
            parse_value(definition, str(value))
        return parse_value(definition, released["default"]) == definition.default
    except InputError:
        return False


def test_every_other_setting_keeps_its_default_and_accepts_its_old_values():
    definitions = [definition for group in DOCUMENTED_GROUPS for definition in fields(group)]
    # Two settings are named `questions`: a replay's file, and the benchmark's count.
    changed = [
        released
        for released in RELEASED["settings"]
        if not any(
            definition.name == released["name"] and accepts_released_values(definition, released)
            for definition in definitions
        )
    ]
    assert [released["name"] for released in changed] == ["method"]


def test_the_default_method_is_new_but_the_released_ones_are_accepted():
    (released,) = (each for each in RELEASED["settings"] if each["name"] == "method")
    assert MethodSettings().method == "foveated"
    assert [MethodSettings(name).method for name in released["choices"]] == released["choices"]


@pytest.fixture
def launch_actions(monkeypatch):
    """A mock of `launch.actions`, since ROS's launch libraries are not among the pip wheels."""
    for module in ("launch", "launch.actions", "launch_ros", "launch_ros.actions"):
        monkeypatch.setitem(sys.modules, module, MagicMock())
    yield sys.modules["launch.actions"]
    sys.modules.pop("askgaze.bringup.ros_launch", None)  # It holds references to the mocks.


@pytest.mark.parametrize("launch_file", RELEASED["launch_arguments"])
def test_a_launch_file_keeps_its_arguments_and_their_defaults(launch_file, launch_actions):
    runpy.run_path(str(ROOT / "launch" / launch_file))["generate_launch_description"]()
    calls = launch_actions.DeclareLaunchArgument.call_args_list
    declared = {call.args[0]: call.kwargs["default_value"] for call in calls}
    released = RELEASED["launch_arguments"][launch_file]
    assert {name: declared.get(name) for name in released} == released


def test_every_topic_keeps_its_name_type_and_qos_profile():
    current = {
        topic.name: {"type": topic.type, "qos": topic.qos}
        for topic in vars(topics).values()
        if isinstance(topic, topics.Topic)
    }
    assert {name: current.get(name) for name in RELEASED["topics"]} == RELEASED["topics"]


def test_the_action_and_the_service_keep_their_names():
    assert topics.ASK_ACTION in RELEASED["actions"]
    assert topics.CANCEL_SERVICE in RELEASED["services"]


@pytest.mark.parametrize("interface", RELEASED["interfaces"])
def test_a_message_keeps_its_fields_and_constants_in_order(interface):
    """A new field goes last, and `from_messages` must read a stored message without it."""
    text = (ROOT / "ros2_ws" / "src" / "gaze_interfaces" / interface).read_text()
    lines = [" ".join(line.partition("#")[0].split()) for line in text.splitlines()]
    released = RELEASED["interfaces"][interface]
    current_fields = [line for line in lines if line and "=" not in line]
    released_fields = [line for line in released if "=" not in line]
    assert current_fields[: len(released_fields)] == released_fields
    assert [line for line in released if line not in lines] == []


@pytest.mark.parametrize("name", RELEASED["python"])
def test_a_python_name_still_takes_its_parameters(name):
    target, released = pkgutil.resolve_name(name), RELEASED["python"][name]
    if name.endswith("Error"):
        assert issubclass(target, Exception)
        return
    signature = inspect.signature(target)
    names = [parameter.strip("*=") for parameter in released]
    positional = [parameter.strip("=") for parameter in released if not parameter.startswith("*")]
    required = [parameter for parameter in released if not parameter.endswith("=")]

    assert list(signature.bind(*positional).arguments) == positional
    signature.bind(**dict.fromkeys(names))
    signature.bind(*required)
