"""The graph's topics: each one's name in its namespace, its type, and what its QoS is for."""

from dataclasses import dataclass
from typing import Literal

Purpose = Literal["frames", "samples", "events", "latched", "preview"]


@dataclass(frozen=True, slots=True)
class Topic:
    name: str
    type: str
    purpose: Purpose


FRAMES = Topic("scene/image/compressed", "sensor_msgs/msg/CompressedImage", "frames")
CAMERA = Topic("scene/camera_info", "sensor_msgs/msg/CameraInfo", "latched")
GAZE = Topic("gaze", "gaze_interfaces/msg/GazeSample", "samples")
AUDIO = Topic("audio", "gaze_interfaces/msg/AudioChunk", "samples")
FIXATIONS = Topic("fixations", "gaze_interfaces/msg/Fixation", "events")
TYPED = Topic("typed_question", "std_msgs/msg/String", "events")
UTTERANCES = Topic("utterances", "gaze_interfaces/msg/Utterance", "events")
QUERIES = Topic("queries", "gaze_interfaces/msg/Query", "events")
PARTIAL_ANSWERS = Topic("partial_answers", "gaze_interfaces/msg/Answer", "events")
ANSWERS = Topic("answers", "gaze_interfaces/msg/Answer", "events")
ANSWER_AUDIO = Topic("answer_audio", "gaze_interfaces/msg/AudioChunk", "samples")
OVERLAY = Topic("overlay/image", "sensor_msgs/msg/Image", "preview")
VIEWS = Topic("overlay/views", "sensor_msgs/msg/Image", "latched")
MARKERS = Topic("overlay/markers", "visualization_msgs/msg/MarkerArray", "preview")
PLAYBACK_CLOCK = Topic("playback_clock", "rosgraph_msgs/msg/Clock", "latched")
STATIC_TRANSFORMS = Topic("/tf_static", "tf2_msgs/msg/TFMessage", "latched")
DIAGNOSTICS = Topic("/diagnostics", "diagnostic_msgs/msg/DiagnosticArray", "events")

RECORDED = (FRAMES, CAMERA, GAZE, AUDIO, FIXATIONS, UTTERANCES, QUERIES, ANSWERS)
ASK_ACTION = "ask"
CANCEL_SERVICE = "cancel"

HEADSET_FRAME = "headset"
CAMERA_FRAME = "scene_camera_optical"
