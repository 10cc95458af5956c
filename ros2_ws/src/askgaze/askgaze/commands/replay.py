"""`askgaze replay`: answers a recording's questions, through the graph or offline."""

from argparse import Namespace
from collections.abc import Sequence

from askgaze.bringup.start import start_graph
from askgaze.graph import replay_graph
from askgaze.results_folder import ResultsFolder, print_summary
from askgaze.transcript import Transcript
from gaze_core.errors import InputError
from gaze_core.nlu import Kind
from gaze_core.recording import Recording
from gaze_core.records import Query, Utterance
from gaze_core.settings import Values
from gaze_lab.offline import recording_queries
from gaze_lab.recording_questions import transcribe_questions
from gaze_tracker.queries import QueryBuilder
from gaze_tracker.recordings.settings import SourceSettings
from gaze_tracker.recordings.source import open_recording, questions_unless_spoken
from gaze_vlm.answerer import answer
from gaze_vlm.attention import notice_looks
from gaze_vlm.dialogue import Conversation
from gaze_vlm.methods import create_method
from gaze_vlm.startup import AnswerSettings, load


def run(values: Values, arguments: Namespace) -> int:
    if not (out := str(values.get("out", ""))):
        raise InputError("Give --out DIR, the folder for the answers.")
    if arguments.offline and values.get("record"):
        raise InputError("--record records the graph's topics, so it cannot go with --offline.")
    # The player opens it again, but a bad recording should be refused before any model loads.
    recording = open_recording(values, quiet=not arguments.offline)
    questions = questions_unless_spoken(recording, SourceSettings.pick(values))
    if arguments.offline:
        if questions is None:
            questions = transcribe_questions(recording, values)
        _answer_offline(recording, questions, values, out)
    elif status := start_graph(replay_graph(values, may_transcribe=questions is None), values):
        return status
    return print_summary(out)


def _answer_offline(
    recording: Recording, questions: Sequence[Utterance], values: Values, out: str
) -> None:
    settings = AnswerSettings.pick(values)
    model, grounder = load(settings)
    results = ResultsFolder(out, recording=SourceSettings.pick(values).recording)
    transcript = Transcript("the query was ready (offline)")
    conversation, method = Conversation(), create_method(settings.method)

    def notice(look: Query) -> None:
        conversation.memory.add_look(look)
        notice_looks(conversation.memory, grounder, method, look.utterance.end_ns)

    # Only such a question needs the objects that were looked at in silence.
    builder = QueryBuilder.pick(values)
    on_look = notice if any(builder.read(q.text).kind is Kind.FIND for q in questions) else None
    for query in recording_queries(recording, questions, builder, on_look, conversation.depth.add):
        transcript.print_question(query.utterance.start_ns, query.utterance.text)
        outcome = answer(query, model, method, conversation=conversation, grounder=grounder)
        transcript.print_answer(outcome)
        results.add_answer(outcome)
        results.add_images(query, outcome)
