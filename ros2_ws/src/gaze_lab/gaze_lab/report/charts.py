"""The report's charts, as SVG."""

import io
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gaze_lab.evaluation.results import ExperimentResults
from gaze_lab.report.summary import Summary
from gaze_lab.scoring.data_quality import COURSE_BINS

_MEASURES = {"right": "Right, %", "agrees": "Judged factual, %", "judge_score": "Judge's score"}
_COSTS = {
    "total_tokens": ("tokens", "Input tokens", 1),
    "first_token_ms": ("latency", "Median seconds to the first token", 1000),
}
_MOST_BARS = 30


@dataclass(frozen=True)
class Chart:
    title: str
    svg: bytes


def charts(results: ExperimentResults, summaries: Sequence[Summary]) -> list[Chart]:
    # Labels are the user's words, and a pair of dollar signs in one is not mathematics.
    with matplotlib.rc_context(
        {"text.parse_math": False, "svg.hashsalt": "askgaze", "font.size": 9}
    ):
        made = [_against(cost, summaries) for cost in _COSTS]
        made += [_contests(summaries), _irrelevant_gaze(results)]
    return [each for each in made if each]


def _against(cost: str, summaries: Sequence[Summary]) -> Chart | None:
    measure = next((m for m in _MEASURES if any(m in each.scores for each in summaries)), "")
    by_name = defaultdict(list)
    for each in summaries:
        if measure in each.scores and each.costs:
            by_name[each.name].append(each)
    if not by_name:
        return None
    noun, label, unit = _COSTS[cost]
    axes = _axes(label, _MEASURES[measure])
    for (name, group), marker in zip(by_name.items(), cycle("osD^vP*"), strict=False):
        scale = 1 if measure == "judge_score" else 100
        mean, low, high = np.transpose([each.scores[measure] for each in group]) * scale
        spread = np.nan_to_num([mean - low, high - mean]).clip(0)
        costs = [each.costs[cost] / unit for each in group]
        axes.errorbar(costs, mean, spread, fmt=marker, label=name, elinewidth=0.7)
    return _chart(f"Accuracy against {noun}", axes)


def _contests(summaries: Sequence[Summary]) -> Chart | None:
    by = "judge" if any("judge" in each.contests for each in summaries) else "truth"
    shown = [each for each in summaries if by in each.contests]
    if not 0 < len(shown) <= _MOST_BARS:
        return None
    axes = _axes("Share of questions, %", "", height=max(3.4, 0.8 + 0.25 * len(shown)))
    counts = np.array([(c.wins, c.ties, c.losses) for c in (each.contests[by] for each in shown)])
    shares = 100 * counts / counts.sum(1, keepdims=True)
    for part, (name, colour) in enumerate(
        {"wins": "#2a7ab9", "ties": "#ccc", "losses": "#d9822b"}.items()
    ):
        left = shares[:, :part].sum(1)
        axes.barh([e.label for e in shown], shares[:, part], left=left, color=colour, label=name)
    axes.invert_yaxis()
    return _chart(f"Wins, ties and losses against each rival, by {by}", axes)


def _irrelevant_gaze(results: ExperimentResults) -> Chart | None:
    courses: dict[str, list[list[float | None]]] = defaultdict(list)
    for quality in results.qualities:
        courses[quality["wearer"]] += quality["irrelevant"]
    if not any(courses.values()):
        return None
    axes = _axes("Course of the question, %", "Gaze off the thing meant, %")
    middles = (np.arange(COURSE_BINS) + 0.5) * 100 / COURSE_BINS
    for wearer, found in courses.items():
        shares = np.ma.masked_invalid(np.array(found, float).reshape(-1, COURSE_BINS)).mean(0)
        axes.plot(middles, 100 * shares, "o-", label=results.wearer_label(wearer))
    axes.axhline(20, color="grey", linestyle=":", label="GLARIFY's study: always above")
    axes.plot(100, 50, "k*", clip_on=False, label="GLARIFY's study: at the end")
    axes.set(xlim=(0, 100), ylim=(0, None))
    return _chart("Irrelevant gaze over a question", axes)


def _axes(across: str, up: str, height: float = 3.4) -> Axes:
    axes = Figure((7, height), layout="constrained").add_subplot(xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _chart(title: str, axes: Axes) -> Chart:
    figure, svg = axes.figure, io.BytesIO()
    assert isinstance(figure, Figure)
    figure.legend(loc="outside right upper", frameon=False)
    figure.savefig(svg, format="svg", metadata={"Date": None})
    return Chart(title, svg.getvalue())
