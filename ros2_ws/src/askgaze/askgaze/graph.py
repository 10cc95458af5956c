"""The graph, described once. `ros2 launch` and the command line both start these nodes."""

import os
import re
import uuid
from dataclasses import dataclass, replace
from pathlib import Path

from askgaze.configuration import (
    CONFIG_FOLDER,
    ConsoleSettings,
    GraphSettings,
    Groups,
    OutputSettings,
    PlaybackSettings,
    Values,
)
from gaze_core.clock import to_s
from gaze_core.errors import InputError
from gaze_core.files.cache import cache_root
from gaze_core.settings import Value, definitions
from gaze_core.settings.geometry import CameraSettings
from gaze_sim.demo_scene import demo_recording
from gaze_study.storage import Participant, Study
from gaze_tracker.devices.settings import DeviceSettings
from gaze_tracker.recordings.settings import (
    SOURCE_GROUPS,
    ExternalGazeSettings,
    RecordFramesSettings,
    RecordSettings,
    SourceSettings,
    TopicSettings,
)
from gaze_tracker.recordings.source import open_recording, questions_unless_spoken
from gaze_tracker.settings import QUERY_GROUPS, FixationSettings, QueueSettings, WindowSettings
from gaze_vlm.settings import MODEL_GROUPS, LifecycleSettings
from speech.settings import AudioSettings, SpeechSettings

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
    ends_with: str = ""
    """The node whose end is the graph's success."""
    memory: str = ""
    """If its nodes are restarted, the folder of what they keep for that."""


def replay_graph(values: Values) -> Graph:
    """The graph on a recording, which is checked here. Nobody holds a button, and none speaks."""
    values = _REPLAY_DEFAULTS | values | {"speak": "off"}
    if values.get("listen") == "push_to_talk":
        values["listen"] = "open"
    recording = open_recording(values)
    hears = questions_unless_spoken(recording, SourceSettings.pick(values)) is None
    streams = ["camera", "gaze", "audio", *([] if hears else ["questions"])]
    nodes = [
        NodeSpec(stream, "gaze_tracker", "player", _own(values, SOURCE_GROUPS, stream=stream))
        for stream in streams
    ]
    nodes += _answering(values, hears)
    nodes += _showing(values, nodes, live=False)
    start_s = to_s(recording.start_ns)
    playback = _own(values, (PlaybackSettings,), start_s=start_s, nodes=_names(nodes))
    nodes.append(NodeSpec("playback", "askgaze", "playback", playback))
    return replace(_graph(values, nodes), ends_with="playback")


def demo_graph(values: Values) -> Graph:
    """The graph on the built-in scene."""
    return replay_graph(values | {"recording": str(demo_recording())})


def live_graph(values: Values) -> Graph:
    """The graph on a rig. Its nodes are restarted. Without sound, questions are typed."""
    return _on_a_rig(values, cache_root() / "restarts" / uuid.uuid4().hex, {})


def study_graph(values: Values, study: Study, participant: Participant) -> Graph:
    """The live graph, with a console that conducts a session. It writes only in their folder."""
    session: Values = {"study": str(study.folder), "participant": participant.id}
    graph = _on_a_rig(values, participant.folder / ".restarts" / uuid.uuid4().hex, session)
    return _with_parameters(graph, in_study=1)


def _on_a_rig(values: Values, memory: Path, session: Values) -> Graph:
    sound = AudioSettings.pick(values)
    if sound.speak != "off" and values.get("voice"):
        raise InputError("Give --speak for Piper's voice or --voice for the model's own, not both.")
    nodes = _sources(values) + _answering(values, hears=has_sound(values))
    if sound.speak != "off":
        nodes.append(_voice(values))
    nodes += _showing(values, nodes, live=True, **session)
    graph = replace(_graph(values, nodes), memory=str(memory))
    return _with_parameters(graph, memory=graph.memory)


def checkup_graph(values: Values, findings: Path) -> Graph:
    """Only a rig's sources, and a node that measures them into a file. It starts no backup."""
    nodes = _sources(values | {"backup": "off"})
    parameters: Values = {"nodes": _names(nodes), "findings": str(findings)}
    nodes.append(NodeSpec("checkup", "askgaze", "checkup", parameters))
    return replace(_graph(values, nodes), ends_with="checkup")


def bench_graph(values: Values, findings: Path) -> Graph:
    """The live graph, with a node in the headset's place that measures it into a file."""
    from gaze_lab.bench.latency_benchmark import LatencyBenchmark

    values = values | {"speak": "earphones", "speaker": "none"}
    nodes = [*_answering(values, hears=True), _voice(values)]
    nodes += _showing(values, nodes, live=False)
    parameters = _own(values, LatencyBenchmark.GROUPS, nodes=_names(nodes), findings=str(findings))
    nodes.append(NodeSpec("bench", "askgaze", "bench", parameters))
    return replace(_graph(values, nodes), ends_with="bench")


def has_sound(values: Values) -> bool:
    return _sound_source(values) != ""


def _sound_source(values: Values) -> str:
    microphone = AudioSettings.pick(values).microphone
    if microphone == "off":
        return ""
    if microphone:
        return "microphone"
    if TopicSettings.pick(values).audio_topic:
        return "audio"
    return "device" if values.get("headset") == "neon" else ""


def _sources(values: Values) -> list[NodeSpec]:
    names, sound = TopicSettings.pick(values), _sound_source(values)
    for topic in filter(None, names.values().values()):
        _check_name("topic", str(topic))
    nodes, relayed = [], ["audio"] if sound == "audio" else []
    if DeviceSettings.pick(values).headset != "topics":
        parameters = _own(values, (DeviceSettings,), listens=int(sound == "device"))
        nodes.append(NodeSpec("device", "gaze_tracker", "device", parameters))
    elif names.image_topic:
        relayed += ["camera", *(["gaze"] if names.gaze_topic else [])]
    else:
        raise InputError("The rig names no headset, and no image_topic.")
    if sound == "microphone":
        nodes.append(NodeSpec(sound, "speech", sound, _own(values, (AudioSettings,))))
    groups = (TopicSettings, ExternalGazeSettings)
    return nodes + [
        NodeSpec(stream, "gaze_tracker", "relay", _own(values, groups, stream=stream))
        for stream in relayed
    ]


def _answering(values: Values, hears: bool) -> list[NodeSpec]:
    wanted: list[tuple[str, str, Groups]] = [
        ("gaze_tracker", "fixations", (FixationSettings, CameraSettings)),
        ("gaze_tracker", "synchronizer", (*QUERY_GROUPS, QueueSettings)),
        ("gaze_vlm", "overlay", (CameraSettings,)),
    ]
    if shared := QueueSettings.pick(values).vlm_namespace:
        _check_name("namespace", shared)
    else:
        wanted.append(("gaze_vlm", "vlm", (*MODEL_GROUPS, LifecycleSettings)))
    if hears:
        wanted.append(("speech", "transcriber", (SpeechSettings, AudioSettings)))
    if values.get("record"):
        wanted.append(
            ("gaze_tracker", "recorder", (RecordSettings, RecordFramesSettings, WindowSettings))
        )
    return [NodeSpec(name, package, name, _own(values, groups)) for package, name, groups in wanted]


def _voice(values: Values) -> NodeSpec:
    return NodeSpec("voice", "speech", "voice", _own(values, (AudioSettings,)))


def _showing(
    values: Values, others: list[NodeSpec], live: bool, **session: Value
) -> list[NodeSpec]:
    """The console in the browser, and the terminal."""
    nodes = []
    if ConsoleSettings.pick(values).console_port:
        groups = ConsoleSettings, CameraSettings
        parameters = _own(values, groups, nodes=_names(others), live=int(live), **session)
        nodes.append(NodeSpec("console", "askgaze", "console", parameters))
    parameters = _own(values, (OutputSettings,), nodes=_names(others + nodes), typing=int(live))
    parameters["button"] = int(values.get("listen") == "push_to_talk")
    return [*nodes, NodeSpec("terminal", "askgaze", "terminal", parameters)]


def _with_parameters(graph: Graph, **more: Value) -> Graph:
    nodes = (replace(node, parameters=node.parameters | more) for node in graph.nodes)
    return replace(graph, nodes=tuple(nodes))


def _graph(values: Values, nodes: list[NodeSpec]) -> Graph:
    settings = GraphSettings.pick(values)
    _check_name("namespace", settings.namespace)
    environment = {
        "ROS_AUTOMATIC_DISCOVERY_RANGE": settings.discovery.upper(),
        # Libraries' idle threads spin, and a dozen processes share the cores with the model.
        "OPENBLAS_NUM_THREADS": "1",
        "OPENCV_FOR_THREADS_NUM": "1",
        "OMP_WAIT_POLICY": "passive",
        **_fast_dds_profile(),
    }
    return Graph("/" + settings.namespace.lstrip("/"), environment, tuple(nodes))


def _fast_dds_profile() -> dict[str, str]:
    """The user's own profile is left in force. Jazzy knows it by the older name."""
    newer, older = "FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE"
    if os.environ.get(newer) or os.environ.get(older):
        return {}
    name = older if os.environ.get("ROS_DISTRO") == "jazzy" else newer
    return {name: str(CONFIG_FOLDER / "fast_dds.xml")}


def _own(values: Values, groups: Groups, **more: Value) -> Values:
    return {name: values[name] for name in definitions(groups) if name in values} | more


def _names(nodes: list[NodeSpec]) -> str:
    return ",".join(node.name for node in nodes)


def _check_name(kind: str, name: str) -> None:
    if not re.fullmatch(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", name, re.ASCII):
        raise InputError(f"'{name}' is not a ROS {kind}: use letters, digits, _ and /.")
