"""The results as CSV: a row a question, and a row a condition."""

import json
import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from gaze_core.files.jsonl import JsonObject
from gaze_core.files.spreadsheets import write_csv
from gaze_core.scoring.bootstrap import Estimate
from gaze_lab.evaluation.results import ExperimentResults
from gaze_lab.report.summary import Summary
from gaze_lab.scoring.llm_judges import Verdicts
from gaze_lab.scoring.rating_sheets import ASPECTS, Ratings

REPORT_FILES = ("report.html", "questions.csv", "conditions.csv")


def write_exports(
    results: ExperimentResults, summaries: Sequence[Summary], folder: Path
) -> list[Path]:
    paths = [folder / name for name in REPORT_FILES[1:]]
    write_csv(paths[0], _question_rows(results))
    write_csv(paths[1], map(_condition_row, summaries))
    return paths


def _question_rows(results: ExperimentResults) -> Iterator[JsonObject]:
    """Every setting that any condition gives has a column, filled in for all of them."""
    verdicts, ratings = Verdicts(results), Ratings(results)
    outcomes = results.outcomes.values()
    given = dict.fromkeys(name for o in outcomes for r in o.rows.values() for name in r["settings"])
    for outcome in outcomes:
        settings = {f"setting_{name}": outcome.settings.get(name) for name in given}
        for row in outcome.rows.values():
            flat = {k: v for k, v in row.items() if not isinstance(v, dict | list)}
            flat["regions"] = json.dumps(row.get("regions", []))
            flat |= {f"{stage}_ms": ms for stage, ms in row.get("timings_ms", {}).items()}
            marks: JsonObject = {"judged_factual": verdicts.agrees(row) if verdicts.known else None}
            marks |= {aspect: ratings.measure(aspect)(row) for aspect in ASPECTS}
            flat |= {name: mark for name, mark in marks.items() if mark is not None}
            yield {"condition": outcome.label} | flat | settings


def _condition_row(summary: Summary) -> JsonObject:
    row: JsonObject = {
        "condition": summary.label,
        "against": summary.against,
        "questions": summary.questions,
        "failed": summary.failed,
    }
    for name, score in summary.scores.items():
        row |= _columns(name, score)
    for name, lead in summary.leads.items():
        row |= _columns(f"{name}_lead", lead)
    for name, contest in summary.contests.items():
        row |= {f"{name}_{k}": getattr(contest, k) for k in ("wins", "ties", "losses")}
        row |= _columns(f"{name}_win_rate", contest.win_rate) if contest.win_rate else {}
    return row | summary.costs


def _columns(name: str, value: Estimate) -> JsonObject:
    parts = zip(("", "_low", "_high"), value, strict=True)
    return {name + part: round(number, 4) for part, number in parts if not math.isnan(number)}
