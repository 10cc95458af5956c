from argparse import Namespace

from askgaze.commands.in_graph import start
from askgaze.configuration import Values
from askgaze.graph import replay_graph
from askgaze.results import Results, conclude
from gaze_core.errors import InputError
from gaze_lab.offline import recording_queries
from gaze_tracker.queries import QueryBuilder
from gaze_tracker.recordings.settings import SourceSettings
from gaze_tracker.recordings.source import open_recording, questions_unless_spoken
from gaze_tracker.sync.follow_ups import with_parent_answer
from gaze_vlm.answerer import answer
from gaze_vlm.models.loading import load_model
from gaze_vlm.settings import MethodSettings, ModelSettings, ServerSettings
from speech.asr.transcriber import Transcriber
from speech.settings import SpeechSettings


def run(values: Values, arguments: Namespace) -> int:
    if not values.get("out"):
        raise InputError("Give --out DIR, the folder for the answers.")
    status = _offline(values) if arguments.offline else start(replay_graph(values), values)
    return status or conclude(str(values["out"]))


def _offline(values: Values) -> int:
    if values.get("record"):
        raise InputError("--record records the graph's topics, so it cannot go with --offline.")
    recording = open_recording(values)
    questions = questions_unless_spoken(recording, SourceSettings.pick(values))
    if questions is None:
        questions = list(Transcriber(SpeechSettings.pick(values)).utterances(recording.audio()))
    method = MethodSettings.pick(values)
    model = load_model(ModelSettings.pick(values), True, method, ServerSettings.pick(values))
    results = Results(str(values["out"]))
    outcome = None
    for query in recording_queries(recording, questions, QueryBuilder.pick(values)):
        outcome = answer(with_parent_answer(query, outcome), model, method)
        results.add(outcome)
        results.add_pictures(query, outcome)
    return 0
