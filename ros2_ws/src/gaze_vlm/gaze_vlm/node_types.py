"""This package's nodes, and the parameters of each."""

from gaze_core.node_type import NodeType
from gaze_core.settings.geometry import CameraSettings
from gaze_vlm.settings import MODEL_GROUPS, LifecycleSettings

VLM = NodeType("gaze_vlm", "vlm", (*MODEL_GROUPS, LifecycleSettings))
OVERLAY = NodeType("gaze_vlm", "overlay", (CameraSettings,))
