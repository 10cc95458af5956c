"""Which settings each command takes, and how config files and flags override the defaults."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from askgaze.node_types import CONSOLE, PLAYBACK, TERMINAL
from askgaze.params_file import is_params_file, read_params
from askgaze.settings import GraphSettings, OutputSettings
from gaze_core.errors import InputError, suggestion
from gaze_core.node_type import NodeType
from gaze_core.settings import Groups, Values, check_all, read_mapping
from gaze_lab.bench.settings import BenchSettings
from gaze_lab.datasets.settings import SimulatedQuestionSettings
from gaze_lab.synthesis.settings import SynthesisSettings, WriterSettings
from gaze_lab.training.settings import TrainingSettings
from gaze_sim.wearer.settings import WearerSettings
from gaze_tracker.node_types import DEVICE, PLAYER, RECORDER, RELAY, SYNCHRONIZER
from gaze_tracker.recordings.settings import RecordSettings
from gaze_tracker.settings import QUERY_GROUPS
from gaze_vlm.node_types import OBJECTS, VLM
from gaze_vlm.settings import MODEL_GROUPS
from speech.node_types import MICROPHONE
from speech.settings import SpeechSettings

CONFIG_FOLDER = Path(__file__).with_name("config")


def _union(*parts: NodeType | Groups) -> Groups:
    """The groups of these nodes and lists, in order, each once."""
    lists = (part.settings if isinstance(part, NodeType) else part for part in parts)
    return tuple(dict.fromkeys(group for groups in lists for group in groups))


ANSWERING = _union(MODEL_GROUPS, QUERY_GROUPS, (SpeechSettings,))
_EVERY_GRAPH = _union(
    ANSWERING, VLM, OBJECTS, SYNCHRONIZER, TERMINAL, RECORDER, CONSOLE, (GraphSettings,)
)
DEMO = _union(_EVERY_GRAPH, PLAYBACK)
REPLAY = _union(PLAYER, DEMO)
LIVE = _union(DEVICE, MICROPHONE, RELAY, _EVERY_GRAPH)
DOCTOR = _union(LIVE, PLAYER)
STUDY = tuple(group for group in LIVE if group not in (OutputSettings, RecordSettings))
ALL_GROUPS = _union(LIVE, REPLAY)
BENCH = _union((BenchSettings, GraphSettings), ANSWERING, VLM)
SIMULATING: Groups = (SimulatedQuestionSettings, WearerSettings)
SYNTHESIZING: Groups = (SynthesisSettings, WriterSettings)
TRAINING: Groups = (TrainingSettings, *SYNTHESIZING)


def configured(
    configs: Iterable[str], flags: Mapping[str, object], groups: Groups = ALL_GROUPS
) -> Values:
    """The settings that the user chose: each config file in turn, overridden by the flags.

    A config file may also be a standard ROS parameters file.
    """
    values: Values = {}
    for path in map(_config_path, configs):
        if is_params_file(content := read_mapping(path)):
            namespace = str(flags.get("namespace") or GraphSettings.pick(values).namespace)
            values |= read_params(content, path, namespace, groups)
        else:
            values |= check_all(content, groups, str(path))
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
