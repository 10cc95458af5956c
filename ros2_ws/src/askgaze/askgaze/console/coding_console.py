"""State and actions behind the coding page."""

import re
from dataclasses import asdict
from functools import lru_cache

from gaze_core import images
from gaze_core.errors import InputError
from gaze_core.files.jsonl import JsonObject
from gaze_core.records import Frame, Query
from gaze_study.agreement import inter_rater_agreement
from gaze_study.annotations import TrialAnnotation, save_annotation
from gaze_study.storage import Study, reject_case_variant, validate_name
from gaze_study.trials import completed_trials
from gaze_tracker.recordings.media_writers import wav_bytes


class CodingConsole:
    """A `ConsoleBackend` for one coder. Trials are addressed by their index in the study.

    Coding is blind: the state holds no condition, answer, rating or other coder's annotation.
    """

    def __init__(self, study: Study, coder: str) -> None:
        self.pages = {"/": "coding.html"}
        self._study = study
        self._coder = validate_name("coder", coder)
        self._trials = list(completed_trials(study))
        if not self._trials:
            raise InputError(f"{study.folder}: no trial has been completed.")
        reject_case_variant(
            "coder", coder, (name for trial in self._trials for name in trial.codes)
        )
        self._queries = lru_cache(2)(lambda index: self._trials[index].queries())

    def state(self, parameters: dict[str, str]) -> JsonObject:
        """Describe the trial given by the `index` parameter, or else the first uncoded one."""
        coded = [self._coder in trial.codes for trial in self._trials]
        if parameters.get("index"):
            index = self._parse_index(parameters["index"])
        else:
            index = 0 if all(coded) else coded.index(False)
        return {
            "title": self._study.design["title"],
            "coder": self._coder,
            "trials": [
                {"participant": trial.participant.id, "trial": trial.attempt.trial, "coded": done}
                for trial, done in zip(self._trials, coded, strict=True)
            ],
            "index": index,
            "agreement": inter_rater_agreement(self._trials) if all(coded) else [],
            **self._form(index),
        }

    def act(self, action: str, payload: JsonObject) -> None:
        """Handle "save", whose payload is a trial's `index` and a `TrialAnnotation`'s fields."""
        if action != "save":
            raise InputError("That cannot be done here.")
        trial = self._trials[self._parse_index(payload["index"])]
        annotation = TrialAnnotation.from_json(payload)
        save_annotation(trial.participant, trial.attempt, self._coder, annotation)
        trial.codes[self._coder] = annotation

    def media(self, name: str) -> bytes | None:
        """Serve a question's keyframe as `TRIAL-QUESTION.jpg`, and its audio as `.wav`."""
        match = re.fullmatch(r"(\d{1,6})-(\d{1,6})\.(jpg|wav)", name)
        if not match:
            return None
        trial_index, question_index = int(match[1]), int(match[2])
        queries = self._queries(trial_index) if trial_index < len(self._trials) else []
        query = queries[question_index] if question_index < len(queries) else None
        if not query:
            return None
        if match[3] == "jpg":
            return _as_jpeg(query.keyframe.frame)
        audio = query.utterance.sound
        return wav_bytes(audio.samples, audio.rate_hz) if audio else None

    def _parse_index(self, value: object) -> int:
        text = str(value)
        if not (re.fullmatch(r"[0-9]{1,6}", text) and int(text) < len(self._trials)):
            raise InputError("There is no such trial.")
        return int(text)

    def _form(self, index: int) -> JsonObject:
        """Return the form's content. If the bag is unreadable, the text can still be coded."""
        trial = self._trials[index].coded_by(self._coder)
        annotation = trial.codes.get(self._coder, TrialAnnotation(()))
        try:
            queries, recording_error = self._queries(index), ""
        except InputError as error:
            queries, recording_error = [None] * len(trial.questions), str(error)
        return {
            "task": self._study.design["tasks"][trial.attempt.task],
            "notes": trial.notes,
            "recording_error": recording_error,
            "excluded": annotation.excluded,
            "reason": annotation.reason,
            "questions": [
                asdict(mark) | _media_fields(f"{index}-{number}", query)
                for number, (mark, query) in enumerate(zip(trial.marks(), queries, strict=True))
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
