"""What `demo`, `replay` and `live` share: check everything, fetch the models, start the nodes."""

from pathlib import Path

from askgaze.bringup.processes import run_graph
from askgaze.configuration import Values
from askgaze.graph import Graph
from gaze_tracker.recordings.bag_writer import require_new_path
from gaze_vlm.models.loading import check_model
from gaze_vlm.settings import MethodSettings, ModelSettings, ServerSettings
from speech.asr.whisper_graphs import WhisperFiles
from speech.settings import AudioSettings, SpeechSettings
from speech.tts.piper_tts import voice_file


def start(graph: Graph, values: Values) -> int:
    if record := values.get("record"):
        require_new_path(Path(str(record)))
    # Here, not in the nodes, so that a bad name stops nothing and downloads draw one bar at a time.
    fetch_models(values, [node.name for node in graph.nodes])
    return run_graph(graph)


def fetch_models(values: Values, nodes: list[str]) -> None:
    if "vlm" in nodes:
        check_model(
            ModelSettings.pick(values), MethodSettings.pick(values), ServerSettings.pick(values)
        )
    if "transcriber" in nodes:
        WhisperFiles(SpeechSettings.pick(values).whisper)
    if "voice" in nodes:
        voice_file(AudioSettings.pick(values).piper_voice)
