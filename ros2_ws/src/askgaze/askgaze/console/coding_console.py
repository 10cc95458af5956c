"""What stands behind the coder's page. It shows no condition, answer, rating or other's marks."""

import re
from dataclasses import asdict
from functools import lru_cache

from gaze_core import images
from gaze_core.errors import InputError
from gaze_core.files.jsonl import JsonObject
from gaze_core.records import Query
from gaze_study.agreement import inter_rater_agreement
from gaze_study.annotations import TrialAnnotation, save_code
from gaze_study.storage import Study, same_but_for_case, validate_name
from gaze_study.trials import Trial, completed_trials
from gaze_tracker.recordings.media_writers import wav_bytes


class CodingConsole:
    def __init__(self, study: Study, coder: str) -> None:
        self.pages = {"/": "coding.html"}
        self._study, self._coder = study, validate_name("coder", coder)
        self._trials = list(completed_trials(study))
        if not self._trials:
            raise InputError(f"{study.folder}: no trial has been finished.")
        same_but_for_case("coder", coder, [name for each in self._trials for name in each.codes])
        self._queries = lru_cache(2)(lambda place: self._trials[place].queries())

    def state(self, asked: dict[str, str]) -> JsonObject:
        """Of the trial at that `place`, or else of the first that is not coded."""
        coded = [self._coder in each.codes for each in self._trials]
        wanted = asked.get("place", "")
        place = self._place(wanted) if wanted else coded.index(False) if False in coded else 0
        return {
            "title": self._study.design["title"],
            "coder": self._coder,
            "trials": [
                {"participant": each.participant.id, "trial": each.attempt.trial, "coded": done}
                for each, done in zip(self._trials, coded, strict=True)
            ],
            "place": place,
            "agreement": inter_rater_agreement(self._trials) if all(coded) else [],
            **self._form(place, self._trials[place].coded_by(self._coder)),
        }

    def act(self, action: str, given: JsonObject) -> None:
        if action != "save":
            raise InputError("That cannot be done here.")
        trial, code = self._trials[self._place(given["place"])], TrialAnnotation.from_json(given)
        save_code(trial.participant, trial.attempt, self._coder, code)
        trial.codes[self._coder] = code

    def media(self, name: str) -> bytes | None:
        found = re.fullmatch(r"(\d{1,6})-(\d{1,6})\.(jpg|wav)", name)
        if not (found and int(found[1]) < len(self._trials)):
            return None
        query = dict(enumerate(self._queries(int(found[1])))).get(int(found[2]))
        if query and found[3] == "jpg":
            frame = query.keyframe.frame
            is_jpeg = images.compressed_format(frame.data) == "jpeg"
            return (
                frame.data if is_jpeg else images.frame_from_rgb(0, images.decode(frame.data)).data
            )
        sound = query.utterance.sound if query else None
        return wav_bytes(sound.samples, sound.rate_hz) if sound else None

    def _place(self, given: object) -> int:
        if not (re.fullmatch(r"[0-9]{1,6}", str(given)) and int(str(given)) < len(self._trials)):
            raise InputError("There is no such trial.")
        return int(str(given))

    def _form(self, place: int, trial: Trial) -> JsonObject:
        code, fault = trial.codes.get(self._coder, TrialAnnotation(())), ""
        try:
            queries = self._queries(place)
        except InputError as error:
            queries, fault = [None] * len(trial.questions), str(error)
        questions = zip(trial.questions, trial.marks(), queries, strict=True)
        return {
            "task": self._study.design["tasks"][trial.attempt.task],
            "notes": trial.notes,
            "fault": fault,
            "excluded": code.excluded,
            "reason": code.reason,
            "questions": [
                asdict(mark) | {"heard": asked["question"]} | _shown(f"{place}-{number}", query)
                for number, (asked, mark, query) in enumerate(questions)
            ],
        }


def _shown(name: str, query: Query | None) -> JsonObject:
    return {
        "picture": f"{name}.jpg" if query else "",
        "sound": f"{name}.wav" if query and query.utterance.sound else "",
        "fixations": [(each.x, each.y) for each in query.fixations] if query else [],
    }
