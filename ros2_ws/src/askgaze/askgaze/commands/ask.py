import re
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import numpy as np

from askgaze.configuration import OutputSettings, Values
from askgaze.results import Results
from gaze_core.errors import InputError
from gaze_core.images import read_photograph
from gaze_core.outcomes import unanswerable
from gaze_core.records import AudioChunk, Frame, GazeSample, Status
from gaze_lab.offline import photograph_query
from gaze_tracker.queries import QueryBuilder
from gaze_tracker.recordings.gaze_table import read_gaze_table
from gaze_tracker.recordings.media_readers import read_audio_chunks
from gaze_tracker.recordings.settings import GazeTableSettings
from gaze_vlm.answerer import answer
from gaze_vlm.models.loading import load_model
from gaze_vlm.settings import MethodSettings, ModelSettings, ServerSettings
from speech.asr.transcriber import Transcriber
from speech.settings import SpeechSettings

_NUMBER = r"\s*([-+]?(?:\d+\.?\d*|\.\d+))\s*"


def run(values: Values, arguments: Namespace) -> int:
    method = MethodSettings.pick(values)
    photograph = read_photograph(Path(arguments.image))
    if arguments.looked_at is None and method.method != "full":
        raise InputError("Give --gaze X,Y or --gaze FILE; only --method full does without.")
    gaze = [] if arguments.looked_at is None else _gaze(arguments.looked_at, photograph, values)
    question, sound = arguments.question, None
    if question is None:
        question, sound = _heard(Path(arguments.spoken), values)

    query = photograph_query(photograph, gaze, question, QueryBuilder.pick(values))
    query = replace(query, utterance=replace(query.utterance, sound=sound))
    if refusal := unanswerable(query):
        raise InputError(refusal.detail)
    model = load_model(ModelSettings.pick(values), False, method, ServerSettings.pick(values))
    results = Results(OutputSettings.pick(values).out, as_json=arguments.json)
    outcome = answer(query, model, method)
    results.add(outcome)
    results.add_pictures(query, outcome)
    return int(outcome.status is not Status.ANSWERED)


def _gaze(given: str, photograph: Frame, values: Values) -> list[GazeSample]:
    width, height = photograph.width_px, photograph.height_px
    if point := re.fullmatch(rf"\(?{_NUMBER},{_NUMBER}\)?", given):
        x, y = map(float, point.groups())
        if 0 < x < 1 and 0 < y < 1:
            raise InputError(
                f"--gaze is in pixels, and {given} looks like fractions. "
                f"That place is {round(x * width)},{round(y * height)}."
            )
        if not (sample := GazeSample(0, x / width, y / height)).in_frame:
            raise InputError(f"Gaze at {given} is outside the {width}×{height} px image.")
        return [sample]
    if not Path(given).exists():
        raise InputError(f"--gaze is '{given}', which is neither X,Y nor a file that exists.")
    return read_gaze_table(Path(given), width, height, GazeTableSettings.pick(values))


def _heard(sound: Path, values: Values) -> tuple[str, AudioChunk]:
    next(read_audio_chunks(sound), None)  # A bad file is refused before Whisper loads.
    utterances = list(Transcriber(SpeechSettings.pick(values)).utterances(read_audio_chunks(sound)))
    if not (text := " ".join(utterance.text for utterance in utterances)):
        raise InputError(f"{sound}: no speech was heard in it.")
    parts = [each.sound for each in utterances if each.sound]
    return text, replace(parts[0], samples=np.concatenate([each.samples for each in parts]))
