"""Opens whatever the user points at, and says where its questions come from."""

from collections.abc import Mapping
from pathlib import Path

from gaze_core.errors import InputError
from gaze_core.records import Utterance
from gaze_core.settings import Value
from gaze_tracker.recordings import file_recording
from gaze_tracker.recordings.bag_reader import BagRecording, is_bag
from gaze_tracker.recordings.questions_file import read_questions
from gaze_tracker.recordings.recording import Recording
from gaze_tracker.recordings.settings import (
    ExternalGazeSettings,
    GazeTableSettings,
    SourceSettings,
    TopicSettings,
)
from gaze_tracker.recordings.vendors import detect_vendor, open_vendors


def open_recording(values: Mapping[str, Value]) -> Recording:
    source = SourceSettings.pick(values)
    path = Path(source.recording)
    if not source.recording or not path.exists():
        raise InputError(f"{source.recording or 'The recording'}: no such file or folder.")
    vendor = detect_vendor(path)
    if (is_bag(path) or vendor) and (source.gaze or source.audio):
        raise InputError(
            f"{path} has its own streams; --gaze and --audio go with a video or photograph."
        )
    if is_bag(path):
        return BagRecording(path, TopicSettings.pick(values), ExternalGazeSettings.pick(values))
    if vendor:
        return open_vendors(path, vendor)

    gaze, sound = (Path(name) if name else None for name in (source.gaze, source.audio))
    scene: Path | None = path
    if path.is_dir():
        scene = _only(path, file_recording.VIDEO_SUFFIXES, source) or _only(
            path, file_recording.PHOTOGRAPHS, source
        )
        if scene is None:
            raise InputError(
                f"{path}: found no bag, vendor's recording, video or photograph in it."
            )
        gaze = gaze or _only(path, file_recording.TABLE_SUFFIXES, source)
        sound = sound or _only(path, file_recording.SOUNDS, source)
    if scene is None or gaze is None:
        raise InputError(f"{path}: it needs a gaze table. Give --gaze FILE.")
    return file_recording.FileRecording(scene, gaze, sound, GazeTableSettings.pick(values))


def stored_questions(recording: Recording, source: SourceSettings) -> list[Utterance]:
    """Those of a file or a bag, if there are any."""
    if source.questions:
        if source.utterances != "auto":
            raise InputError("Give --questions or --utterances, not both.")
        return read_questions(Path(source.questions), recording.start_ns)
    recorded = [] if source.utterances == "transcribe" else list(recording.utterances())
    if recorded:
        return recorded
    beside = _questions_beside(Path(source.recording)) if source.utterances == "auto" else None
    return read_questions(beside, recording.start_ns) if beside else []


def questions_unless_spoken(recording: Recording, source: SourceSettings) -> list[Utterance] | None:
    """The questions that need no transcribing, or None if they are to be heard in the sound."""
    if found := stored_questions(recording, source):
        return found
    if source.utterances == "recorded":
        raise InputError(f"{source.recording}: it has no recorded utterances.")
    if next(recording.audio(), None) is None:
        raise InputError(
            f"{source.recording}: it has no sound to find questions in. Give --questions FILE."
        )
    return None


def _questions_beside(folder: Path) -> Path | None:
    names = ("questions.csv", "questions.jsonl")
    found = sorted(folder.iterdir()) if folder.is_dir() else []
    return next((path for path in found if path.name.lower() in names), None)


def _only(folder: Path, suffixes: tuple[str, ...], source: SourceSettings) -> Path | None:
    found = [
        path
        for path in sorted(folder.iterdir())
        if path.suffix.lower() in suffixes
        and not path.name.startswith(".")
        and path.stem.lower() != "questions"
        and path.resolve() != Path(source.questions).resolve()
    ]
    if len(found) > 1:
        raise InputError(
            f"{folder}: it holds both {found[0].name} and {found[1].name}. "
            "Name the video or photograph itself, with --gaze and --audio."
        )
    return found[0] if found else None
