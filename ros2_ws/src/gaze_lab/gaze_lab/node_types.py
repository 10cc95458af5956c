"""This package's nodes, and the parameters of each."""

from gaze_core.node_type import MonitorWiring, NodeType, ReportWiring
from gaze_lab.bench.settings import BenchSettings
from gaze_vlm.settings import ModelSettings
from speech.settings import AudioSettings, SpeechSettings

BENCH = NodeType(
    "gaze_lab",
    "bench",
    (BenchSettings, ModelSettings, SpeechSettings, AudioSettings),
    (MonitorWiring, ReportWiring),
)
