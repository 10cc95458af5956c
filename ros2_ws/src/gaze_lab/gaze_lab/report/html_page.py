"""One HTML page that needs no other file and no network."""

import base64
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import jinja2

from gaze_lab.evaluation.results import ExperimentResults
from gaze_lab.report.charts import charts
from gaze_lab.report.summary import Summary
from gaze_lab.report.tables import Table, tables
from gaze_lab.scoring.llm_judges import Verdicts

_WRONG_A_CONDITION, _MOST_GALLERIES, _MOST_FAILURES = 12, 20, 200
_QUALITY = {
    "frame_hz": "Frames, Hz",
    "gaze_hz": "Gaze, Hz",
    "gaze_lost": "Share of gaze lost",
    "longest_gap_s": "Longest gap, s",
    "precision_deg": "Precision, °",
}


def page(results: ExperimentResults, summaries: Sequence[Summary]) -> str:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    template = environment.from_string(Path(__file__).with_name("page.html").read_text("utf-8"))
    outcomes, verdicts = results.outcomes.values(), Verdicts(results)
    rows = [row for outcome in outcomes for row in outcome.rows.values()]
    wanted = len(results.manifest["recordings"])
    return template.render(
        manifest=results.manifest,
        models=sorted({(row["model"], row["model_revision"]) for row in rows if "model" in row}),
        unfinished=[o.label for o in outcomes if len({name for name, _ in o.rows}) < wanted],
        unjudged=sum(form is None for form in verdicts.known.values()),
        tables=tables(summaries),
        charts=charts(results, summaries),
        galleries=_galleries(results, verdicts),
        details=[t for t in (_failures(results), _quality(results), _settings(results)) if t.rows],
    )


def _galleries(
    results: ExperimentResults, verdicts: Verdicts
) -> list[tuple[str, int, list[object]]]:
    def picture(name: str) -> bytes:
        path = results.store.picture(name)
        return path.read_bytes() if path.exists() else b""

    galleries: list[tuple[str, int, list[object]]] = []
    for outcome in results.outcomes.values():
        wrong = [
            row
            for row in outcome.rows.values()
            if "answer" in row
            and (verdicts.agrees(row) if row["right"] is None else row["right"]) is False
        ]
        if wrong and len(galleries) < _MOST_GALLERIES:
            shown: list[object] = [
                row | {"scene": picture(row["scene"]), "views": picture(row["input_sha256"])}
                for row in wrong[:_WRONG_A_CONDITION]
            ]
            galleries.append((outcome.label, len(wrong), shown))
    return galleries


def _failures(results: ExperimentResults) -> Table:
    failed = (
        [outcome.label, row["recording"], row["failure"], row["detail"]]
        for outcome in results.outcomes.values()
        for row in outcome.rows.values()
        if row["status"] != "answered"
    )
    header = ["Condition", "Recording", "Code", "Cause"]
    note = f"The first {_MOST_FAILURES} at most; questions.csv has all."
    return Table("Failures", note, header, list(islice(failed, _MOST_FAILURES)))


def _quality(results: ExperimentResults) -> Table:
    rows = [
        [each["recording"], results.wearer_label(each["wearer"])]
        + ["" if each.get(name) is None else f"{each[name]:g}" for name in _QUALITY]
        for each in results.qualities
    ]
    note = "Lost gaze is invalid or off the frame. Precision is the median step between samples."
    return Table("Data quality", note, ["Recording", "Gaze", *_QUALITY.values()], rows)


def _settings(results: ExperimentResults) -> Table:
    rows = [
        [outcome.label, "; ".join(f"{name}: {value}" for name, value in row["settings"].items())]
        for outcome in results.outcomes.values()
        for row in islice(outcome.rows.values(), 1)
    ]
    return Table("Settings", "experiment.json has the defaults too.", ["Condition", "Given"], rows)
