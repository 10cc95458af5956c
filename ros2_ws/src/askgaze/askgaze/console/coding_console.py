"""State and actions behind the coding page."""

import re
from collections.abc import Sequence
from dataclasses import asdict
from functools import lru_cache
from typing import Protocol

from gaze_core import images
from gaze_core.errors import InputError
from gaze_core.files.jsonl import JsonObject
from gaze_core.records import Frame, Query
from gaze_study.annotations import TrialAnnotation
from gaze_tracker.recordings.media_writers import wav_bytes


class Codable(Protocol):
    """What is coded: a study's trials, or a folder's recordings. Each is addressed by its index."""

    labels: list[str]

    def is_coded(self, index: int) -> bool: ...

    def annotation(self, index: int) -> TrialAnnotation:
        """What has been saved, or else only the transcripts."""

    def queries(self, index: int) -> Sequence[Query | None]:
        """Each question's query, if it has a keyframe. A bad recording raises `InputError`."""

    def save(self, index: int, annotation: TrialAnnotation) -> None: ...

    def page_fields(self, index: int) -> JsonObject:
        """The page's `title` and, in a study, its `coder`, `task`, `notes` and `agreement`."""


class CodingConsole:
    """A `ConsoleBackend` for one coder."""

    def __init__(self, items: Codable) -> None:
        self.pages = {"/": "coding.html"}
        self._items, self._queries = items, lru_cache(2)(items.queries)

    def state(self, parameters: dict[str, str]) -> JsonObject:
        """Describe the item given by the `index` parameter, or else the first uncoded one."""
        labels = self._items.labels
        coded = [*map(self._items.is_coded, range(len(labels)))]
        if parameters.get("index"):
            index = self._parse_index(parameters["index"])
        else:
            index = 0 if all(coded) else coded.index(False)
        return {
            "trials": [{"label": x, "coded": done} for x, done in zip(labels, coded, strict=True)],
            "index": index,
            **self._items.page_fields(index),
            **self._form(index),
        }

    def act(self, action: str, payload: JsonObject) -> None:
        """Handle "save", whose payload is an item's `index` and a `TrialAnnotation`'s fields."""
        if action != "save":
            raise InputError("That cannot be done here.")
        self._items.save(self._parse_index(payload["index"]), TrialAnnotation.from_json(payload))

    def media(self, name: str) -> bytes | None:
        """Serve a question's keyframe as `ITEM-QUESTION.jpg`, and its audio as `.wav`."""
        match = re.fullmatch(r"(\d{1,6})-(\d{1,6})\.(jpg|wav)", name)
        if not match:
            return None
        index, question_index = int(match[1]), int(match[2])
        queries = self._queries(index) if index < len(self._items.labels) else []
        query = queries[question_index] if question_index < len(queries) else None
        if not query:
            return None
        if match[3] == "jpg":
            return _as_jpeg(query.keyframe.frame)
        audio = query.utterance.sound
        return wav_bytes(audio.samples, audio.rate_hz) if audio else None

    def _parse_index(self, value: object) -> int:
        text = str(value)
        if not (re.fullmatch(r"[0-9]{1,6}", text) and int(text) < len(self._items.labels)):
            raise InputError("There is no such trial.")
        return int(text)

    def _form(self, index: int) -> JsonObject:
        """Return the form's content. If the recording is unreadable, text can still be coded."""
        annotation = TrialAnnotation(())
        try:
            annotation = self._items.annotation(index)
            queries, recording_error = self._queries(index), ""
        except InputError as error:
            queries, recording_error = [None] * len(annotation.marks), str(error)
        return {
            "recording_error": recording_error,
            "excluded": annotation.excluded,
            "reason": annotation.reason,
            "questions": [
                asdict(mark) | _media_fields(f"{index}-{number}", query)
                for number, (mark, query) in enumerate(zip(annotation.marks, queries, strict=True))
            ],
        }


def _media_fields(stem: str, query: Query | None) -> JsonObject:
    return {
        "image": f"{stem}.jpg" if query else "",
        "audio": f"{stem}.wav" if query and query.utterance.sound else "",
        "fixations": [(fixation.x, fixation.y) for fixation in query.fixations] if query else [],
    }


def _as_jpeg(frame: Frame) -> bytes:
    if images.compressed_format(frame.data) == "jpeg":
        return frame.data
    return images.frame_from_rgb(0, images.decode(frame.data)).data
