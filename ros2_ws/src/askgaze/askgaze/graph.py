"""The graph, described once. `ros2 launch` and the command line both start these nodes."""

import re
from dataclasses import dataclass

from askgaze.configuration import (
    GraphSettings,
    Groups,
    OutputSettings,
    PlaybackSettings,
    Values,
)
from gaze_core.camera import CameraSettings
from gaze_core.clock import to_s
from gaze_core.errors import InputError
from gaze_core.settings import Value, definitions
from gaze_lab.demo_scene import demo_recording
from gaze_tracker.fixations import FixationSettings
from gaze_tracker.inquiries import QueueSettings
from gaze_tracker.queries import QueryBuilder
from gaze_tracker.recordings.bag import TopicSettings
from gaze_tracker.recordings.bag_writer import RecordSettings
from gaze_tracker.recordings.source import (
    SOURCE_GROUPS,
    SourceSettings,
    open_recording,
    written_questions,
)
from gaze_vlm.settings import LifecycleSettings, MethodSettings, ModelSettings
from speech.settings import SpeechSettings

# A recording loses nothing by waiting, and must give what it gives offline.
_REPLAY_DEFAULTS: Values = {"max_waiting": 100_000, "patience_s": 2.0}


@dataclass(frozen=True)
class NodeSpec:
    name: str
    package: str
    executable: str
    parameters: Values

    @property
    def module(self) -> str:
        return f"{self.package}.nodes.{self.executable}"


@dataclass(frozen=True)
class Graph:
    namespace: str
    environment: dict[str, str]
    nodes: tuple[NodeSpec, ...]

    def has(self, name: str) -> bool:
        return any(node.name == name for node in self.nodes)


def replay_graph(values: Values) -> Graph:
    """The graph on a recording, which is checked here. It ends when its `playback` node does."""
    values = _REPLAY_DEFAULTS | values
    recording = open_recording(values)
    hears = written_questions(recording, SourceSettings.pick(values)) is None
    streams = ["camera", "gaze", "audio", *([] if hears else ["questions"])]
    nodes = [
        NodeSpec(stream, "gaze_tracker", "player", _own(values, SOURCE_GROUPS, stream=stream))
        for stream in streams
    ]
    nodes += _answering(values, hears)
    nodes.append(_console(values, nodes, typing=False))
    start_s = to_s(recording.start_ns)
    playback = _own(values, (PlaybackSettings,), start_s=start_s, nodes=_names(nodes))
    return _graph(values, [*nodes, NodeSpec("playback", "askgaze", "playback", playback)])


def demo_graph(values: Values) -> Graph:
    """The graph on the built-in scene."""
    return replay_graph(values | {"recording": str(demo_recording())})


def live_graph(values: Values) -> Graph:
    """The graph on the topics of other drivers. Without an audio topic, questions are typed."""
    names = TopicSettings.pick(values)
    if not names.image_topic:
        raise InputError("The rig names no image_topic.")
    streams = {"camera": names.image_topic, "gaze": names.gaze_topic, "audio": names.audio_topic}
    for topic in filter(None, names.values().values()):
        _check_name("topic", str(topic))
    nodes = [
        NodeSpec(stream, "gaze_tracker", "relay", _own(values, (TopicSettings,), stream=stream))
        for stream, topic in streams.items()
        if topic
    ]
    nodes += _answering(values, hears=bool(names.audio_topic))
    return _graph(values, [*nodes, _console(values, nodes, typing=True)])


def _answering(values: Values, hears: bool) -> list[NodeSpec]:
    wanted: list[tuple[str, str, Groups]] = [
        ("gaze_tracker", "fixations", (FixationSettings, CameraSettings)),
        ("gaze_tracker", "synchronizer", (*QueryBuilder.GROUPS, QueueSettings)),
        ("gaze_vlm", "vlm", (MethodSettings, ModelSettings, LifecycleSettings)),
        ("gaze_vlm", "overlay", (CameraSettings,)),
    ]
    if hears:
        wanted.append(("speech", "transcriber", (SpeechSettings,)))
    if values.get("record"):
        wanted.append(("gaze_tracker", "recorder", (RecordSettings,)))
    return [NodeSpec(name, package, name, _own(values, groups)) for package, name, groups in wanted]


def _console(values: Values, others: list[NodeSpec], typing: bool) -> NodeSpec:
    parameters = _own(values, (OutputSettings,), nodes=_names(others), typing=int(typing))
    return NodeSpec("console", "askgaze", "console", parameters)


def _graph(values: Values, nodes: list[NodeSpec]) -> Graph:
    settings = GraphSettings.pick(values)
    _check_name("namespace", settings.namespace)
    environment = {
        "ROS_AUTOMATIC_DISCOVERY_RANGE": settings.discovery.upper(),
        # NumPy's idle threads spin, and a dozen processes share the cores with the model.
        "OPENBLAS_NUM_THREADS": "1",
    }
    return Graph("/" + settings.namespace.lstrip("/"), environment, tuple(nodes))


def _own(values: Values, groups: Groups, **more: Value) -> Values:
    return {name: values[name] for name in definitions(groups) if name in values} | more


def _names(nodes: list[NodeSpec]) -> str:
    return ",".join(node.name for node in nodes)


def _check_name(kind: str, name: str) -> None:
    if not re.fullmatch(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", name, re.ASCII):
        raise InputError(f"'{name}' is not a ROS {kind}: use letters, digits, _ and /.")
