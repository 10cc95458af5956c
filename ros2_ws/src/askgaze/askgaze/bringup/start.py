"""Starts a command's graph, after checking its output path and downloading its models."""

from collections.abc import Collection
from pathlib import Path

from askgaze.bringup.processes import run_graph
from askgaze.graph import Graph
from gaze_core.nlu.classifier import fetch_classifier
from gaze_core.settings import Values
from gaze_tracker.recordings.bag_writer import require_new_path
from gaze_tracker.settings import WindowSettings
from gaze_vlm.startup import AnswerSettings, check_settings
from speech.asr.engine_selection import fetch_whisper
from speech.settings import AudioSettings, SpeechSettings
from speech.tts.piper_tts import voice_file


def start_graph(graph: Graph, values: Values) -> int:
    """Run a graph until it ends, and return the exit status."""
    if record := values.get("record"):
        require_new_path(Path(str(record)))
    fetch_models(values, [node.name for node in graph.nodes])
    return run_graph(graph)


def fetch_models(values: Values, nodes: Collection[str]) -> None:
    """Download the named nodes' models, so that a bad name is refused before any node starts."""
    if "synchronizer" in nodes:
        fetch_classifier(WindowSettings.pick(values).intent_classifier)
    if "vlm" in nodes:
        check_settings(AnswerSettings.pick(values))
    if "transcriber" in nodes:
        fetch_whisper(SpeechSettings.pick(values))
    if "voice" in nodes and not values.get("voice"):  # The model's own voice needs no Piper.
        voice_file(AudioSettings.pick(values).piper_voice)
