"""What `demo`, `replay` and `live` share: check everything, fetch the models, start the nodes."""

from pathlib import Path

from askgaze.bringup.processes import run_graph
from askgaze.configuration import Values
from askgaze.graph import Graph
from gaze_tracker.recordings.bag_writer import refuse_existing
from gaze_vlm.models.interface import check_model
from gaze_vlm.settings import MethodSettings, ModelSettings
from speech.settings import SpeechSettings
from speech.whisper import whisper_folder


def start(graph: Graph, values: Values) -> int:
    if record := values.get("record"):
        refuse_existing(Path(str(record)))
    # Here, not in the nodes, so that a bad name stops nothing and downloads draw one bar at a time.
    check_model(ModelSettings.pick(values), MethodSettings.pick(values))
    if graph.has("transcriber"):
        whisper_folder(SpeechSettings.pick(values).whisper)
    return run_graph(graph)
