"""The graph's topics: each one's name in its namespace, its type, and what its QoS is for."""

from dataclasses import dataclass
from typing import Literal

Purpose = Literal["frames", "samples", "events", "latched", "preview"]


@dataclass(frozen=True, slots=True)
class Topic:
    name: str
    type: str
    purpose: Purpose
    kept: int = 0
    """In a live graph, so many of its last messages wait for a node that is restarted."""


FRAMES = Topic("scene/image/compressed", "sensor_msgs/msg/CompressedImage", "frames")
CAMERA = Topic("scene/camera_info", "sensor_msgs/msg/CameraInfo", "latched")
GAZE = Topic("gaze", "gaze_interfaces/msg/GazeSample", "samples")
AUDIO = Topic("audio", "gaze_interfaces/msg/AudioChunk", "samples", kept=1500)
FIXATIONS = Topic("fixations", "gaze_interfaces/msg/Fixation", "events")
TYPED = Topic("typed_question", "std_msgs/msg/String", "events")
UTTERANCES = Topic("utterances", "gaze_interfaces/msg/Utterance", "events", kept=16)
HEARING = Topic("hearing", "gaze_interfaces/msg/Hearing", "events")
GUESSES = Topic("guesses", "gaze_interfaces/msg/Query", "preview")
QUERIES = Topic("queries", "gaze_interfaces/msg/Query", "events")
PARTIAL_ANSWERS = Topic("partial_answers", "gaze_interfaces/msg/Answer", "events")
ANSWERS = Topic("answers", "gaze_interfaces/msg/Answer", "events", kept=16)
ANSWER_AUDIO = Topic("answer_audio", "gaze_interfaces/msg/AudioChunk", "samples")
SPOKEN = Topic("spoken", "gaze_interfaces/msg/Utterance", "events", kept=16)
TALK = Topic("talk", "std_msgs/msg/Bool", "events")
HUSH = Topic("hush", "std_msgs/msg/Empty", "events")
EVENT_MARKERS = Topic("markers", "std_msgs/msg/String", "events")
CONTROLS = Topic("controls", "gaze_interfaces/msg/Controls", "latched")
JOURNAL = Topic("journal", "std_msgs/msg/String", "events")
OVERLAY = Topic("overlay/image", "sensor_msgs/msg/Image", "preview")
OVERLAY_JPEG = Topic("overlay/image/compressed", "sensor_msgs/msg/CompressedImage", "preview")
VIEWS = Topic("overlay/views", "sensor_msgs/msg/Image", "latched")
MARKERS = Topic("overlay/markers", "visualization_msgs/msg/MarkerArray", "preview")
PLAYBACK_CLOCK = Topic("playback_clock", "rosgraph_msgs/msg/Clock", "latched")
STATIC_TRANSFORMS = Topic("/tf_static", "tf2_msgs/msg/TFMessage", "latched")
DIAGNOSTICS = Topic("/diagnostics", "diagnostic_msgs/msg/DiagnosticArray", "events")

CAPTURED = (FRAMES, GAZE, AUDIO)
RECORDED = (
    *CAPTURED, CAMERA, FIXATIONS, UTTERANCES, QUERIES, ANSWERS, EVENT_MARKERS, CONTROLS, JOURNAL,
)  # fmt: skip
ASK_ACTION = "ask"
CANCEL_SERVICE = "cancel"

HEADSET_FRAME = "headset"
CAMERA_FRAME = "scene_camera_optical"
