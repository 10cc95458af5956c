"""The summaries as tables of text. A column that no condition fills is left out."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from gaze_core.scoring.bootstrap import Estimate
from gaze_lab.report.summary import Contest, Summary
from gaze_lab.scoring.rating_sheets import ASPECTS

Column = Callable[[Summary], str]


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    header: list[str]
    rows: list[list[str]]

    def markdown(self) -> str:
        lines = [self.header, ["---"] * len(self.header), *self.rows]
        return "\n".join(
            "| " + " | ".join(c.replace("|", "\\|") for c in line) + " |" for line in lines
        )


def tables(summaries: Sequence[Summary]) -> list[Table]:
    by_label = {each.label: each for each in summaries}

    def score(name: str, scale: float = 100) -> Column:
        return lambda each: _interval(each.scores.get(name), scale)

    def lead(name: str) -> Column:
        return lambda each: _interval(each.leads.get(name), 100, "+")

    def cost(name: str, unit: float = 1) -> Column:
        def cell(each: Summary) -> str:
            if name not in each.costs:
                return ""
            rival = by_label[each.against].costs.get(name) if each.against else None
            change = each.costs[name] / rival - 1 if rival else 0
            return f"{each.costs[name] / unit:.1f}" + (
                f" ({change:+.0%})" if round(change, 2) else ""
            )

        return cell

    def contest(name: str) -> dict[str, Column]:
        return {
            f"Wins / ties / losses by {name}": lambda each: _tally(each.contests.get(name)),
            f"Win rate by {name}, %": lambda each: (
                _interval(each.contests[name].win_rate, 100) if name in each.contests else ""
            ),
        }

    wanted: list[tuple[str, str, dict[str, Column]]] = [
        (
            "Accuracy",
            "Right: the answer agrees with the ground truth. Region hit: the region holds half of "
            "the thing meant, and is at most twice its length. Brackets are 95% intervals.",
            {
                "Questions": lambda each: str(each.questions),
                "Failed": lambda each: str(each.failed or ""),
                "Right, %": score("right"),
                "Judged factual, %": score("agrees"),
                "Region hit, %": score("hit"),
                "Region holds it, %": score("holds"),
                **{f"Rated {aspect}": score(aspect, 1) for aspect in ASPECTS},
            },
        ),
        (
            "Against a rival",
            "Paired on the same questions. Ties are left out of the win rate.",
            {
                "Against": lambda each: each.against,
                "Right, points": lead("right"),
                "Region hit, points": lead("hit"),
                **contest("truth"),
                **contest("judge"),
                "Judge's score": score("judge_score", 1),
            },
        ),
        (
            "Cost",
            "Means, with the change from the rival. FLOPs and median time are to the first token.",
            {
                "Pixels shown, k": cost("view_px", 1e3),
                "Visual tokens": cost("visual_tokens"),
                "Total tokens": cost("total_tokens"),
                "GFLOPs": cost("flops", 1e9),
                "First token, s": cost("first_token_ms", 1e3),
            },
        ),
    ]
    made = []
    for title, note, columns in wanted:
        cells = {name: [column(each) for each in summaries] for name, column in columns.items()}
        if filled := {name: column for name, column in cells.items() if any(column)}:
            rows = zip(by_label, *filled.values(), strict=True)
            made.append(
                Table(title, note, ["Condition", *filled], [list(r) for r in rows if any(r[1:])])
            )
    return made


def _interval(value: Estimate | None, scale: float, sign: str = "") -> str:
    if value is None:
        return ""
    mean, low, high = (f"{each * scale:{sign}.1f}" for each in value)
    return mean if math.isnan(value.low) else f"{mean} [{low}, {high}]"


def _tally(contest: Contest | None) -> str:
    return f"{contest.wins} / {contest.ties} / {contest.losses}" if contest else ""
