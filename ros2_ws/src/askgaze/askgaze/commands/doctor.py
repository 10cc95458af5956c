import shutil
import sys
import tempfile
from argparse import Namespace
from collections.abc import Callable, Iterator
from pathlib import Path

from askgaze.bringup.interfaces import ros_environment
from askgaze.bringup.processes import run_graph
from askgaze.checkup import Finding, Measured
from askgaze.commands.in_graph import fetch_models
from askgaze.configuration import GraphSettings, Values, configured
from askgaze.graph import checkup_graph, has_sound
from gaze_core.errors import InputError
from gaze_tracker.recordings.bag_writer import require_new_path
from speech import audio_devices
from speech.settings import AudioSettings

_LEAST_FREE_GB = 10
"""About a quarter of an hour of a Neon."""


def run(values: Values, arguments: Namespace) -> int:
    values = configured(filter(None, [arguments.rig]), values)
    faults = 0
    for finding in _findings(values, bool(arguments.rig)):
        print(finding, flush=True)
        faults += bool(finding.remedy)
    return int(faults > 0)


def _findings(values: Values, has_rig: bool) -> Iterator[Finding]:
    sound = AudioSettings.pick(values)
    yield (ros := _tried("ROS", lambda: _ros(values)))
    yield _tried("models", lambda: _models(values, speaks=sound.speak != "off"))
    yield _tried("disk", lambda: _disk(str(values.get("record", ""))))
    if sound.speak != "off" and sound.speaker != "none":
        yield _tried(
            "speaker", lambda: f"{audio_devices.probe_device(sound.speaker, 'output')} opens."
        )
    if has_rig and not ros.remedy:
        print("Wear the headset, look around, and say something…", file=sys.stderr)
        with tempfile.TemporaryDirectory() as folder:
            if run_graph(checkup_graph(values, path := Path(folder, "findings.json"))):
                yield Finding("rig", "Its nodes stopped.", "The cause is printed above.")
            else:
                yield from Measured.from_json(path.read_text()).findings(has_sound(values))


def _tried(subject: str, check: Callable[[], str]) -> Finding:
    """Our errors name their own remedies."""
    try:
        return Finding(subject, check())
    except InputError as error:
        return Finding(subject, "Not ready.", str(error))


def _ros(values: Values) -> str:
    environment = ros_environment()
    distribution = environment.get("ROS_DISTRO") or "The pip wheels"
    domain, discovery = environment.get("ROS_DOMAIN_ID") or 0, GraphSettings.pick(values).discovery
    return f"{distribution}, with our messages; domain {domain}, discovery {discovery}."


def _models(values: Values, speaks: bool) -> str:
    fetch_models(values, ["vlm", "transcriber", *(["voice"] if speaks else [])])
    return "All are on this machine."


def _disk(record: str) -> str:
    if record:
        require_new_path(Path(record))
    folder = next(each for each in Path(record or "bag").resolve().parents if each.exists())
    found = f"{(free_gb := shutil.disk_usage(folder).free / 10**9):.0f} GB are free in {folder}."
    if free_gb < _LEAST_FREE_GB:
        raise InputError(f"{found} A Neon's hour takes about 40: make room, or --record elsewhere.")
    return found
