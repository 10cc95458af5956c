"""A study as tables: a row a trial, a row a question, its conditions, and its coders."""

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

_FILES = ("trials.csv", "questions.csv", "conditions.csv", "agreement.csv", "study.xlsx")
_OF_A_QUESTION = (
    "question", "heard", "typed", "answer", "status", "failure", "expected", "right",
    "first_word_ms", "first_audible_ms", "method", "model", "model_revision",
)  # fmt: skip
_MEASURES = ("right", "first_word_ms", "first_audible_ms", "duration_s", "questions")


def study_tables(study: Study, without: str = "") -> dict[str, list[JsonObject]]:
    trials = [each for each in completed_trials(study) if each.participant.id != without]
    rows = [_trial_row(trial, study.design) for trial in trials]
    return {
        "trials": rows,
        "questions": [
            _head(trial) | {"number": number} | row | {"excluded": int(trial.excluded)}
            for trial in trials
            for number, row in enumerate(_question_rows(trial), 1)
        ],
        "conditions": list(_condition_rows([r for r in rows if not r["excluded"]], study.design)),
        "agreement": inter_rater_agreement(trials),
    }


def write_export(tables: dict[str, list[JsonObject]], folder: Path) -> list[Path]:
    """An empty table has no file, and an earlier export's goes."""
    filled = {name: rows for name, rows in tables.items() if rows}
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for name in _FILES:
            (folder / name).unlink(missing_ok=True)
    for name, rows in filled.items():
        write_csv(folder / f"{name}.csv", rows)
    if filled:
        write_workbook(folder / _FILES[-1], filled)
    return [folder / name for name in _FILES if (folder / name).exists()]


def _head(trial: Trial) -> JsonObject:
    attempt = trial.attempt
    return {
        "participant": trial.participant.id,
        "trial": attempt.trial,
        "condition": attempt.condition,
        "task": attempt.task,
    }


def _trial_row(trial: Trial, design: JsonObject) -> JsonObject:
    """Its question is the first that was asked in it."""
    attempt, history = trial.attempt, trial.history
    started = datetime.fromtimestamp(to_s(attempt.start_ns), UTC)
    return {
        **_head(trial),
        **next(_question_rows(trial), dict.fromkeys(_OF_A_QUESTION)),
        **{f"rating_{name}": (attempt.ratings or {}).get(name) for name in design["ratings"]},
        "gaze_loss": attempt.gaze_loss,
        "gaze_error_deg": attempt.gaze_error_deg,
        "gaze_error_after_deg": attempt.gaze_error_after_deg,
        "questions": len(attempt.questions),
        "duration_s": round(to_s(attempt.end_ns - attempt.start_ns), 1),
        "order": history.enrolment["order"],
        "attempt": attempt.number,
        "started": started.isoformat(timespec="seconds"),
        "notes": " | ".join(trial.notes),
        "coders": len(trial.codes),
        "excluded": int(trial.excluded),
        "exclusion_reason": " | ".join(c.reason for c in trial.codes.values() if c.excluded),
    }


def _question_rows(trial: Trial) -> Iterator[JsonObject]:
    for asked, mark in zip(trial.questions, trial.marks(), strict=True):
        right = is_correct(asked["answer"], ground_truth_of(mark))
        row = asked | {
            "question": mark.transcript,
            "heard": asked["question"],
            "typed": int(asked["typed"]),
            "expected": mark.answer,
            "right": None if right is None else int(right and asked["status"] == "answered"),
        }
        yield {name: row[name] for name in _OF_A_QUESTION}


def _condition_rows(trials: Sequence[JsonObject], design: JsonObject) -> Iterator[JsonObject]:
    """Each participant weighs the same, and a difference is taken within each."""
    for measure in (*(f"rating_{name}" for name in design["ratings"]), *_MEASURES):
        values: dict[str, dict[str, list[float]]] = {
            name: defaultdict(list) for name in design["conditions"]
        }
        for row in trials:
            if row[measure] is not None:
                values[row["condition"]][row["participant"]].append(row[measure])
        means = {name: {who: fmean(v) for who, v in own.items()} for name, own in values.items()}
        compared = {(name, ""): own for name, own in means.items()} | {
            (one, other): {
                w: m - means[other][w] for w, m in means[one].items() if w in means[other]
            }
            for one, other in combinations(means, 2)
        }
        for (name, less), own in compared.items():
            if own:
                found = bootstrap_mean(list(own.values()), list(own))._asdict()
                bounds = {k: None if math.isnan(v) else round(v, 3) for k, v in found.items()}
                head = {"measure": measure, "condition": name, "less": less}
                yield head | {"participants": len(own)} | bounds
