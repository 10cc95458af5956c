"""A study's trials, as the coding page sees them."""

from gaze_core.errors import InputError
from gaze_core.files.jsonl import JsonObject
from gaze_core.records import Query
from gaze_study.agreement import inter_rater_agreement
from gaze_study.annotations import TrialAnnotation, save_annotation
from gaze_study.storage import Study, reject_case_variant, validate_name
from gaze_study.trials import completed_trials


class StudyCoding:
    """A `Codable` that is blind: it shows no condition, answer, rating or other coder's work."""

    def __init__(self, study: Study, coder: str) -> None:
        self._study, self._coder = study, validate_name("coder", coder)
        self._trials = list(completed_trials(study))
        if not self._trials:
            raise InputError(f"{study.folder}: no trial has been completed.")
        reject_case_variant("coder", coder, (name for each in self._trials for name in each.codes))
        self.labels = [f"{t.participant.id}, trial {t.attempt.trial}" for t in self._trials]

    def is_coded(self, index: int) -> bool:
        return self._coder in self._trials[index].codes

    def annotation(self, index: int) -> TrialAnnotation:
        trial = self._trials[index].coded_by(self._coder)
        return trial.codes.get(self._coder, TrialAnnotation(tuple(trial.marks())))

    def queries(self, index: int) -> list[Query | None]:
        return self._trials[index].queries()

    def save(self, index: int, annotation: TrialAnnotation) -> None:
        trial = self._trials[index]
        save_annotation(trial.participant, trial.attempt, self._coder, annotation)
        trial.codes[self._coder] = annotation

    def page_fields(self, index: int) -> JsonObject:
        trial, is_done = self._trials[index], all(self._coder in t.codes for t in self._trials)
        return {
            "title": self._study.design["title"],
            "coder": self._coder,
            "task": self._study.design["tasks"][trial.attempt.task],
            "notes": trial.notes,
            "agreement": inter_rater_agreement(self._trials) if is_done else [],
        }
