"""A study's trials, as the coding page sees them."""

from askgaze.console.coding_console import CodingItem
from gaze_core.errors import InputError
from gaze_core.files.digests import json_digest
from gaze_core.files.jsonl import JsonObject
from gaze_core.records import Query
from gaze_study.agreement import inter_rater_agreement
from gaze_study.annotations import TrialAnnotation, clear_annotation, save_annotation
from gaze_study.storage import Study, reject_case_variant, validate_name
from gaze_study.trials import Trial, completed_trials


class StudyCoding:
    """A `Codable` that is blind: it shows no condition, answer, rating or other coder's work."""

    def __init__(self, study: Study, coder: str) -> None:
        self._study, self.coder = study, validate_name("coder", coder)
        self.items()
        coders = (name for trial in self._trials.values() for name in trial.codes)
        reject_case_variant("coder", coder, coders)

    def items(self) -> list[CodingItem]:
        """Other coders, a running session and `askgaze forget` may all have changed the study."""
        self._trials = {self._key(trial): trial for trial in completed_trials(self._study)}
        if not self._trials:
            raise InputError(f"{self._study.folder}: no trial has been completed.")
        return [
            CodingItem(key, f"{t.participant.id}, trial {t.attempt.trial}", self.coder in t.codes)
            for key, t in self._trials.items()
        ]

    def annotation(self, key: str) -> TrialAnnotation:
        trial = self._trials[key].coded_by(self.coder)
        return trial.codes.get(self.coder, TrialAnnotation(tuple(trial.marks())))

    def queries(self, key: str) -> list[Query | None]:
        return self._trials[key].queries()

    def save(self, key: str, annotation: TrialAnnotation | None) -> None:
        trial = self._trials[key]
        if annotation:
            save_annotation(trial.participant, trial.attempt, self.coder, annotation)
        elif self.coder in trial.codes:
            clear_annotation(trial.participant, trial.attempt, self.coder)

    def page_fields(self, key: str) -> JsonObject:
        trial, trials = self._trials[key], list(self._trials.values())
        is_done = all(self.coder in each.codes for each in trials)
        return {
            "title": self._study.design["title"],
            "task": self._study.design["tasks"][trial.attempt.task],
            "notes": trial.notes,
            "agreement": inter_rater_agreement(trials) if is_done else [],
        }

    def _key(self, trial: Trial) -> str:
        folder, attempt = str(self._study.folder.resolve()), trial.attempt
        return json_digest([folder, self.coder, trial.name, attempt.number, attempt.start_ns])[:16]
