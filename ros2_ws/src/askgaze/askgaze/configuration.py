"""Every group of settings, and how config files and flags are laid over the defaults."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from gaze_core.errors import InputError, suggestion
from gaze_core.settings import Settings, Value, check_all, read_settings, setting
from gaze_lab.bench.settings import BenchSettings
from gaze_lab.datasets.settings import SimulatedQuestionSettings
from gaze_lab.synthesis.settings import SynthesisSettings, WriterSettings
from gaze_lab.training.settings import TrainingSettings
from gaze_sim.wearer.settings import WearerSettings
from gaze_tracker.devices.settings import DeviceSettings
from gaze_tracker.recordings.settings import (
    SOURCE_GROUPS,
    ExternalGazeSettings,
    RecordFramesSettings,
    RecordSettings,
    TopicSettings,
)
from gaze_tracker.settings import QUERY_GROUPS, QueueSettings
from gaze_vlm.settings import MODEL_GROUPS, LifecycleSettings
from speech.settings import AudioSettings, SpeechSettings

CONFIG_FOLDER = Path(__file__).with_name("config")
Values = dict[str, Value]
Groups = tuple[type[Settings], ...]


@dataclass(frozen=True)
class OutputSettings(Settings):
    """Output"""

    out: str = setting("", "A folder for answers.jsonl and a picture of each question.")


@dataclass(frozen=True)
class GraphSettings(Settings):
    """Graph"""

    namespace: str = setting("askgaze", "The ROS namespace of the nodes and their topics.")
    discovery: str = setting(
        "localhost",
        "How far ROS looks for other nodes; subnet reaches other machines.",
        choices=("localhost", "subnet"),
    )


@dataclass(frozen=True)
class ConsoleSettings(Settings):
    """Console"""

    console_port: int = setting(
        8600,
        "The port of the console in the browser, or the next free one. 0 starts no console.",
        within=(0, 65535),
    )


@dataclass(frozen=True)
class SessionSettings(Settings):
    study: str = setting("", "In a study, its folder.")
    participant: str = setting("", "Whose session it is.")


@dataclass(frozen=True)
class PlaybackSettings(Settings):
    """Playback"""

    speed: float = setting(1.0, "Seconds of the recording played each second.", within=(0.01, 10))


@dataclass(frozen=True)
class FindingsSettings(Settings):
    findings: str = setting("", "The file that a measuring node writes.")


ANSWERING: Groups = (*MODEL_GROUPS, *QUERY_GROUPS, SpeechSettings)
_WRITING: Groups = (OutputSettings, RecordSettings)
_IN_GRAPH: Groups = (
    RecordFramesSettings,
    ConsoleSettings,
    GraphSettings,
    QueueSettings,
    LifecycleSettings,
)
_RIG: Groups = (DeviceSettings, AudioSettings, TopicSettings, ExternalGazeSettings)
DEMO: Groups = (*_WRITING, *_IN_GRAPH, PlaybackSettings, *ANSWERING)
LIVE: Groups = (*_RIG, *_WRITING, *_IN_GRAPH, *ANSWERING)
STUDY: Groups = (*_RIG, *_IN_GRAPH, *ANSWERING)
REPLAY: Groups = (*SOURCE_GROUPS, *DEMO)
ALL_GROUPS: Groups = (DeviceSettings, AudioSettings, *REPLAY)
BENCH: Groups = (BenchSettings, GraphSettings, LifecycleSettings, *ANSWERING)
SIMULATING: Groups = (SimulatedQuestionSettings, WearerSettings)
SYNTHESIZING: Groups = (SynthesisSettings, WriterSettings)
TRAINING: Groups = (TrainingSettings, *SYNTHESIZING)


def configured(
    configs: Iterable[str], flags: Mapping[str, object], groups: Groups = ALL_GROUPS
) -> Values:
    """The settings that the user chose: each config in turn, and then the flags."""
    values: Values = {}
    for name in configs:
        values |= read_settings(_config_path(name), groups)
    return values | check_all(flags, groups)


def _config_path(name: str) -> Path:
    shipped = {path.stem: path for path in sorted(CONFIG_FOLDER.glob("*.yaml"))}
    if Path(name).is_file() or Path(name).suffix:
        return Path(name)
    if (name := name.strip().lower()) not in shipped:
        raise InputError(
            f"'{name}' is not a file or one of {', '.join(shipped)}.{suggestion(name, shipped)}"
        )
    return shipped[name]
