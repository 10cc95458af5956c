"""This package's nodes, and the parameters of each."""

from dataclasses import dataclass

from gaze_core.node_type import NodeType
from gaze_core.settings import Settings, definitions, setting
from gaze_core.settings.geometry import CameraSettings, DepthSettings
from gaze_vlm.settings import (
    MODEL_GROUPS,
    PROMPT_SETTINGS,
    LifecycleSettings,
    MethodSettings,
    ObjectFrameSettings,
)


@dataclass(frozen=True)
class VlmWiring(Settings):
    """Any node can set a parameter, so that alone must not decide where an API key goes."""

    study_servers: tuple[str, ...] = setting((), "The URLs that a study's conditions name.")


VLM = NodeType(
    "gaze_vlm",
    "vlm",
    (*MODEL_GROUPS, LifecycleSettings, DepthSettings),
    (VlmWiring,),
    changeable=(*definitions([MethodSettings]), *PROMPT_SETTINGS),
    condition_groups=MODEL_GROUPS,
)
OBJECTS = NodeType("gaze_vlm", "objects", (ObjectFrameSettings,))
ATTENTION = NodeType("gaze_vlm", "attention", (CameraSettings,))
OVERLAY = NodeType("gaze_vlm", "overlay", (CameraSettings,))
