"""A folder of bags or recordings, at any depth; and a take written as such a recording."""

import json
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

import numpy as np

from gaze_core import images
from gaze_core.clock import to_s
from gaze_core.errors import InputError, one_line
from gaze_core.files.text import read_text
from gaze_core.scoring.ground_truth import AnnotatedRecording, GroundTruth
from gaze_core.settings import Value
from gaze_sim.wearer.recording import FRAME_HZ
from gaze_sim.wearer.settings import WearerSettings
from gaze_tracker.recordings import file_recording
from gaze_tracker.recordings.bag_reader import is_bag
from gaze_tracker.recordings.media_writers import write_gaze_table, write_video
from gaze_tracker.recordings.settings import SourceSettings
from gaze_tracker.recordings.source import open_recording, questions_unless_spoken
from gaze_tracker.recordings.vendors import detect_vendor
from speech.asr.transcriber import Transcriber
from speech.settings import SpeechSettings

TRUTH_FILE = "truth.json"
FORMAT_VERSION = 1
_SIGNS = (*file_recording.VIDEO_SUFFIXES, *file_recording.TABLE_SUFFIXES)


class Recordings:
    """A recording's group is the one in its truth.json, else the top folder that it is in."""

    gaze_source = "Gaze is as recorded; recordings made by askgaze simulate are simulated."

    def __init__(self, folder: Path, reading: Mapping[str, Value]) -> None:
        self._reading = reading
        self._paths = {
            path.relative_to(folder).as_posix() if path != folder else folder.resolve().name: path
            for path in find_recordings(folder)
        }
        if not self._paths:
            raise InputError(f"{folder}: found no bag or recording in it.")

    def names(self) -> list[str]:
        return list(self._paths)

    def take(self, name: str, wearer: WearerSettings) -> AnnotatedRecording:
        path = self._paths[name]
        values = {**self._reading, "recording": str(path)}
        recording = open_recording(values)
        asked = questions_unless_spoken(recording, SourceSettings.pick(values))
        if asked is None:
            asked = list(_transcriber(SpeechSettings.pick(values)).utterances(recording.audio()))
        group, truths = name.split("/")[0], [GroundTruth()] * len(asked)
        if (described := path / TRUTH_FILE).exists():
            group, truths = _read_truth(described, group, recording.start_ns)
            if len(truths) != len(asked):
                raise InputError(
                    f"{described}: it has {len(truths)} questions, and the recording {len(asked)}."
                )
        return AnnotatedRecording(group, recording, tuple(zip(asked, truths, strict=True)))


def write_take(take: AnnotatedRecording, folder: Path) -> None:
    """Write a simulated take as plain files that `replay` and `evaluate` open."""
    recording, camera = take.recording, take.recording.camera
    folder.mkdir(parents=True)
    write_video(folder / "scene.mp4", (images.decode(f.data) for f in recording.frames()), FRAME_HZ)
    gaze = list(recording.gaze())
    places = np.array([(s.x, s.y) if s.in_frame else (np.nan, np.nan) for s in gaze])
    times_s = np.array([to_s(sample.stamp_ns) for sample in gaze])
    write_gaze_table(folder / "gaze.csv", times_s, places * (camera.width_px, camera.height_px))
    questions = (
        {
            "start_s": to_s(each.start_ns),
            "end_s": to_s(each.end_ns),
            "text": each.text,
            "word_starts_s": [to_s(word.start_ns) for word in each.words],
        }
        for each, _ in take.questions
    )
    (folder / "questions.jsonl").write_text("".join(json.dumps(each) + "\n" for each in questions))
    truths = [truth.to_json() for _, truth in take.questions]
    described = {"format_version": FORMAT_VERSION, "group": take.group, "questions": truths}
    (folder / TRUTH_FILE).write_text(json.dumps(described) + "\n")


def _read_truth(path: Path, group: str, zero_ns: int) -> tuple[str, list[GroundTruth]]:
    try:
        fields = json.loads(read_text(path))
        if (version := fields.get("format_version", FORMAT_VERSION)) != FORMAT_VERSION:
            raise InputError(f"{path}: format_version {version!r} needs a newer askgaze.")
        truths = [GroundTruth.from_json(each, zero_ns) for each in fields["questions"]]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path}: not a list of questions' truths: {one_line(error)}") from None
    return str(fields.get("group", group)), truths


def find_recordings(folder: Path) -> Iterator[Path]:
    if folder.is_file():
        yield folder
        return
    if is_bag(folder) or (detect_vendor(folder) and not (folder / "recordings").is_dir()):
        yield folder  # A Tobii project holds recordings, and is not one.
        return
    inside = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    deeper = [found for path in inside if path.is_dir() for found in find_recordings(path)]
    bags = [path for path in inside if path.is_file() and is_bag(path)]
    if bags or deeper:
        yield from bags + deeper
    elif any(path.suffix.lower() in _SIGNS for path in inside):
        yield folder


@cache
def _transcriber(settings: SpeechSettings) -> Transcriber:
    return Transcriber(settings)
