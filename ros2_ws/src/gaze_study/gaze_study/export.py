"""Export of a study as four tables: trials, questions, conditions and inter-rater agreement."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import combinations
from pathlib import Path
from statistics import fmean

from gaze_core.clock import to_s
from gaze_core.errors import writing
from gaze_core.files.jsonl import JsonObject
from gaze_core.files.spreadsheets import write_csv, write_workbook
from gaze_core.scoring.bootstrap import bootstrap_mean
from gaze_core.scoring.object_names import is_correct
from gaze_study.agreement import inter_rater_agreement
from gaze_study.storage import Study
from gaze_study.trials import Trial, completed_trials, ground_truth_of

_WORKBOOK_FILE = "study.xlsx"
_EXPORT_FILES = ("trials.csv", "questions.csv", "conditions.csv", "agreement.csv", _WORKBOOK_FILE)
_QUESTION_COLUMNS = (
    "question", "heard", "typed", "answer", "status", "failure", "expected", "right",
    "first_word_ms", "first_audible_ms", "method", "model", "model_revision",
)  # fmt: skip
_MEASURES = ("right", "first_word_ms", "first_audible_ms", "duration_s", "questions")
"""The trial columns that are compared between conditions, besides the ratings."""


def study_tables(study: Study, without: str = "") -> dict[str, list[JsonObject]]:
    """Return each table's rows by its name, leaving out the participant whose id is `without`."""
    trials = [trial for trial in completed_trials(study) if trial.participant.id != without]
    trial_rows = [_trial_row(trial, study.design) for trial in trials]
    included_rows = [row for row in trial_rows if not row["excluded"]]
    return {
        "trials": trial_rows,
        "questions": [
            _key_columns(trial) | {"number": number} | row | {"excluded": int(trial.excluded)}
            for trial in trials
            for number, row in enumerate(_question_rows(trial), 1)
        ],
        "conditions": list(_condition_rows(included_rows, study.design)),
        "agreement": inter_rater_agreement(trials),
    }


def write_export(tables: dict[str, list[JsonObject]], folder: Path) -> list[Path]:
    """Replace any export in `folder`, and return the files written. Empty tables get no file."""
    non_empty = {name: rows for name, rows in tables.items() if rows}
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for name in _EXPORT_FILES:
            (folder / name).unlink(missing_ok=True)
    for name, rows in non_empty.items():
        write_csv(folder / f"{name}.csv", rows)
    if non_empty:
        write_workbook(folder / _WORKBOOK_FILE, non_empty)
    return [folder / name for name in _EXPORT_FILES if (folder / name).exists()]


def _key_columns(trial: Trial) -> JsonObject:
    return {
        "participant": trial.participant.id,
        "trial": trial.attempt.trial,
        "condition": trial.attempt.condition,
        "task": trial.attempt.task,
    }


def _trial_row(trial: Trial, design: JsonObject) -> JsonObject:
    """Return a row of `trials.csv`. Its question columns describe the trial's first question."""
    attempt = trial.attempt
    started = datetime.fromtimestamp(to_s(attempt.start_ns), UTC)
    exclusion_reasons = [code.reason for code in trial.codes.values() if code.excluded]
    return {
        **_key_columns(trial),
        **next(_question_rows(trial), dict.fromkeys(_QUESTION_COLUMNS)),
        **{f"rating_{name}": (attempt.ratings or {}).get(name) for name in design["ratings"]},
        "gaze_loss": attempt.gaze_loss,
        "gaze_error_deg": attempt.gaze_error_deg,
        "gaze_error_after_deg": attempt.gaze_error_after_deg,
        "questions": len(attempt.questions),
        "duration_s": round(to_s(attempt.end_ns - attempt.start_ns), 1),
        "order": trial.session_state.enrolment["order"],
        "attempt": attempt.number,
        "started": started.isoformat(timespec="seconds"),
        "notes": " | ".join(trial.notes),
        "coders": len(trial.codes),
        "excluded": int(trial.excluded),
        "exclusion_reason": " | ".join(exclusion_reasons),
    }


def _question_rows(trial: Trial) -> Iterator[JsonObject]:
    for event, mark in zip(trial.questions, trial.marks(), strict=True):
        correct = is_correct(event["answer"], ground_truth_of(mark))
        row = event | {
            "question": mark.transcript,
            "heard": event["question"],
            "typed": int(event["typed"]),
            "expected": mark.answer,
            "right": None if correct is None else int(correct and event["status"] == "answered"),
        }
        yield {column: row[column] for column in _QUESTION_COLUMNS}


def _condition_rows(trial_rows: Sequence[JsonObject], design: JsonObject) -> Iterator[JsonObject]:
    """Yield, for each measure, every condition's mean and every within-participant difference."""
    for measure in (*(f"rating_{name}" for name in design["ratings"]), *_MEASURES):
        means = {
            condition: _participant_means(trial_rows, condition, measure)
            for condition in design["conditions"]
        }
        samples = {(condition, ""): values for condition, values in means.items()}
        for condition, baseline in combinations(means, 2):
            samples[condition, baseline] = {
                participant: mean - means[baseline][participant]
                for participant, mean in means[condition].items()
                if participant in means[baseline]
            }
        for (condition, baseline), values in samples.items():
            if values:
                labels = {"measure": measure, "condition": condition, "less": baseline}
                yield labels | _interval_columns(values)


def _participant_means(
    trial_rows: Sequence[JsonObject], condition: str, measure: str
) -> dict[str, float]:
    """Average each participant's trials first, so that every participant has equal weight."""
    values = defaultdict(list)
    for row in trial_rows:
        if row["condition"] == condition and row[measure] is not None:
            values[row["participant"]].append(row[measure])
    return {participant: fmean(trial_values) for participant, trial_values in values.items()}


def _interval_columns(by_participant: dict[str, float]) -> JsonObject:
    estimate = bootstrap_mean(list(by_participant.values()), list(by_participant))
    return {"participants": len(by_participant)} | {
        name: None if math.isnan(value) else round(value, 3)
        for name, value in estimate._asdict().items()
    }
