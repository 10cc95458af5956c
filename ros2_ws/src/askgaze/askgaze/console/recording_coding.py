"""A folder's recordings, as the coding page sees them. Each is saved to its `truth.json`."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from askgaze.console.coding_console import CodingItem
from gaze_core.errors import InputError
from gaze_core.files.digests import json_digest
from gaze_core.files.json_files import as_input_error
from gaze_core.files.jsonl import JsonObject
from gaze_core.recording import Recording
from gaze_core.records import Query
from gaze_core.scoring.ground_truth import GroundTruth, TargetOutlines
from gaze_core.settings import Values
from gaze_lab.datasets.coding import track_boxes
from gaze_lab.datasets.recording_folder import RecordingFolder
from gaze_lab.datasets.truth_file import read_truth, truth_path, write_truth
from gaze_lab.offline import recording_queries
from gaze_study.annotations import QuestionAnnotation, TrialAnnotation
from gaze_study.trials import ground_truth_of
from gaze_tracker.queries import QueryBuilder

_ANSWER_FIELDS: tuple[str, ...] = "check", "answer", "reference"
_OUTLINE_FIELDS = "outlines", "frame_stamps_ns", "scene_to_frame"


class RecordingCoding:
    """A `Codable`. Saving changes only what was edited, so other fields of a truth file stay."""

    coder = ""

    def __init__(self, folder: Path, values: Values) -> None:
        if not folder.exists():
            raise InputError(f"{folder}: no such folder.")
        self._title, self._recordings = folder.resolve().name, RecordingFolder(folder, values)
        self._builder, self._open = QueryBuilder.pick(values), lru_cache(2)(self._read)
        self._names = {
            json_digest(str(path.resolve()))[:16]: name
            for name, path in self._recordings.paths.items()
        }

    def items(self) -> list[CodingItem]:
        return [
            CodingItem(k, name, self._truth_path(k).exists()) for k, name in self._names.items()
        ]

    def annotation(self, key: str) -> TrialAnnotation:
        (_, queries), path = self._open(key), self._truth_path(key)
        with as_input_error(path):
            marks = (
                QuestionAnnotation(
                    entry.get("transcript", query.utterance.text),
                    GroundTruth.from_json(entry, 0).answer,
                    tuple((x0, y0, x1, y1) for x0, y0, x1, y1 in entry.get("boxes", ())),
                )
                for entry, query in zip(
                    read_truth(path, len(queries)).questions, queries, strict=True
                )
            )
            return TrialAnnotation(tuple(marks))

    def queries(self, key: str) -> list[Query | None]:
        return [query if query.keyframes else None for query in self._open(key)[1]]

    def save(self, key: str, annotation: TrialAnnotation | None) -> None:
        if annotation is None:  # The file may hold more than this page wrote.
            raise InputError(f"To start again, delete {self._truth_path(key)}.")
        (recording, queries), path = self._open(key), self._truth_path(key)
        if len(annotation.marks) != len(queries):
            raise InputError("This recording's questions have changed. Reload the page.")
        if not all(mark.transcript for mark in annotation.marks):
            raise InputError("A transcript is empty. Type what was said.")
        truth, saved = read_truth(path, len(queries)), self.annotation(key).marks
        for entry, query, old, new in zip(
            truth.questions, queries, saved, annotation.marks, strict=True
        ):
            fields = replace(
                ground_truth_of(new), targets=_outlines(recording, query, new)
            ).to_json()
            edited = _ANSWER_FIELDS * (new.answer != old.answer)
            edited += _OUTLINE_FIELDS * (new.boxes != old.boxes)
            entry |= {name: fields[name] for name in edited}
            entry |= {"transcript": new.transcript, "boxes": new.boxes}
        write_truth(path, truth)

    def page_fields(self, key: str) -> JsonObject:
        return {"title": self._title, "task": "", "notes": [], "agreement": []}

    def _read(self, key: str) -> tuple[Recording, list[Query]]:
        recording, questions = self._recordings.open(self._names[key])
        return recording, list(recording_queries(recording, questions, self._builder))

    def _truth_path(self, key: str) -> Path:
        return truth_path(self._recordings.paths[self._names[key]])


def _outlines(recording: Recording, query: Query, mark: QuestionAnnotation) -> TargetOutlines:
    """A truth file counts time from the recording's start."""
    if not (mark.boxes and query.keyframes):
        return TargetOutlines()
    targets = track_boxes(recording, query, mark.boxes)
    return replace(targets, stamps_ns=targets.stamps_ns - recording.start_ns)
