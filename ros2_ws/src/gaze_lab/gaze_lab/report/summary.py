"""Each condition's figures, from its rows. A failed question counts as wrong, and as a miss."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, median

from gaze_core.files.jsonl import JsonObject
from gaze_core.scoring.bootstrap import Estimate, bootstrap_mean
from gaze_lab.evaluation.results import ExperimentResults, Outcome
from gaze_lab.scoring.llm_judges import Verdicts
from gaze_lab.scoring.rating_sheets import ASPECTS, Ratings
from gaze_lab.scoring.region_scores import LEAST_HELD

Measure = Callable[[JsonObject], float | None]
COSTS = ("view_px", "visual_tokens", "total_tokens", "flops")


@dataclass(frozen=True)
class Contest:
    """Question by question against a rival. Ties are left out of the win rate."""

    wins: int
    ties: int
    losses: int
    win_rate: Estimate | None


@dataclass(frozen=True)
class Summary:
    """`leads` are the paired differences from the rival, under the same names as `scores`."""

    label: str
    name: str
    against: str
    questions: int
    failed: int
    scores: dict[str, Estimate]
    leads: dict[str, Estimate]
    contests: dict[str, Contest]
    costs: dict[str, float]


def summarise(results: ExperimentResults) -> list[Summary]:
    verdicts, ratings = Verdicts(results), Ratings(results)
    measures: dict[str, Measure] = {
        "right": lambda row: row.get("right"),
        "hit": lambda row: row.get("hit"),
        "holds": lambda row: row.get("held", 0) >= LEAST_HELD if "hit" in row else None,
        "agrees": verdicts.agrees if verdicts.known else lambda _: None,
        **{aspect: ratings.measure(aspect) for aspect in ASPECTS},
    }
    judged = _judge_scores(results, verdicts)
    summaries = []
    for outcome in results.outcomes.values():
        rows, pairs = list(outcome.rows.values()), results.pairs(outcome)
        scores = {name: _mean((r, how(r)) for r in rows) for name, how in measures.items()}
        scores["judge_score"] = _mean(judged[outcome.label])
        differences = {name: _differences(pairs, how) for name, how in measures.items()}
        compared = [
            (r, c.lead)
            for r, rival in pairs
            if verdicts.known and (c := verdicts.comparison(r, rival))
        ]
        contests: dict[str, Sequence[tuple[JsonObject, float]]]
        contests = {"truth": differences["right"] or differences["hit"], "judge": compared}
        summaries.append(
            Summary(
                outcome.label,
                outcome.name,
                outcome.against,
                len(rows),
                sum(row["status"] != "answered" for row in rows),
                {name: score for name, score in scores.items() if score},
                {name: lead for name, each in differences.items() if (lead := _mean(each))},
                {name: _contest(leads) for name, leads in contests.items() if leads},
                _costs(outcome),
            )
        )
    return summaries


def _judge_scores(
    results: ExperimentResults, verdicts: Verdicts
) -> dict[str, list[tuple[JsonObject, float]]]:
    """A condition is marked in its own comparisons, or failing those in the others' with it."""
    own: dict[str, list[tuple[JsonObject, float]]] = {label: [] for label in results.outcomes}
    as_rival: dict[str, list[tuple[JsonObject, float]]] = {label: [] for label in results.outcomes}
    for outcome in results.outcomes.values() if verdicts.known else ():
        for row, rival in results.pairs(outcome):
            if comparison := verdicts.comparison(row, rival):
                own[outcome.label].append((row, comparison.score))
                as_rival[outcome.against].append((rival, comparison.rivals_score))
    return {label: own[label] or as_rival[label] for label in own}


def _differences(
    pairs: Sequence[tuple[JsonObject, JsonObject]], measure: Measure
) -> list[tuple[JsonObject, float]]:
    scored = ((row, measure(row), measure(rival)) for row, rival in pairs)
    return [
        (row, own - other) for row, own, other in scored if own is not None and other is not None
    ]


def _mean(scored: Iterable[tuple[JsonObject, float | None]]) -> Estimate | None:
    known = [(row["group"], value) for row, value in scored if value is not None]
    return bootstrap_mean([v for _, v in known], [group for group, _ in known]) if known else None


def _contest(leads: Sequence[tuple[JsonObject, float]]) -> Contest:
    wins, losses = sum(lead > 0 for _, lead in leads), sum(lead < 0 for _, lead in leads)
    rate = _mean((row, lead > 0) for row, lead in leads if lead)
    return Contest(wins, len(leads) - wins - losses, losses, rate)


def _costs(outcome: Outcome) -> dict[str, float]:
    """Means, but for the median time."""
    answered = [row for row in outcome.rows.values() if "total_tokens" in row]
    if not answered:
        return {}
    costs = {name: fmean(row[name] for row in answered) for name in COSTS}
    return costs | {"first_token_ms": median(r["timings_ms"]["first_token"] for r in answered)}
