"""This package's nodes, and the parameters of each."""

from dataclasses import dataclass

from gaze_core.node_type import NodeType
from gaze_core.settings import Settings, definitions, setting
from gaze_core.settings.geometry import CameraSettings, DepthSettings
from gaze_tracker.devices.settings import DeviceSettings
from gaze_tracker.recordings.settings import (
    SOURCE_GROUPS,
    ExternalGazeSettings,
    RecordFramesSettings,
    RecordSettings,
    TopicSettings,
)
from gaze_tracker.settings import QUERY_GROUPS, FixationSettings, QueueSettings


@dataclass(frozen=True)
class DeviceWiring(Settings):
    publish_audio: bool = setting(True, "Use the headset's own microphone.")


@dataclass(frozen=True)
class RelayWiring(Settings):
    stream: str = setting("camera", "The stream to relay.", choices=("camera", "gaze", "audio"))


DEVICE = NodeType("gaze_tracker", "device", (DeviceSettings,), (DeviceWiring,))
RELAY = NodeType("gaze_tracker", "relay", (TopicSettings, ExternalGazeSettings), (RelayWiring,))
PLAYER = NodeType("gaze_tracker", "player", (*SOURCE_GROUPS, DepthSettings))
FIXATIONS = NodeType("gaze_tracker", "fixations", (FixationSettings, CameraSettings))
SYNCHRONIZER = NodeType(
    "gaze_tracker",
    "synchronizer",
    (*QUERY_GROUPS, QueueSettings),
    changeable=tuple(definitions(QUERY_GROUPS)),
    condition_groups=QUERY_GROUPS,
)
RECORDER = NodeType("gaze_tracker", "recorder", (RecordSettings, RecordFramesSettings))
