"""The report's charts, drawn as SVG."""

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
from gaze_lab.report.summary import ConditionSummary
from gaze_lab.scoring.data_quality import PROFILE_BINS

_METRIC_LABELS = {
    "right": "Correct, %",
    "agrees": "Judged factual, %",
    "judge_score": "Judge's score",
}
_COST_AXES = {
    "total_tokens": ("tokens", "Input tokens", 1),
    "first_token_ms": ("compute time", "Offline compute to the first token, median, s", 1000),
}
"""For each cost: its name in the title, its axis label, and the divisor for that unit."""
_WIN_LOSS_COLOURS = {"wins": "#2a7ab9", "ties": "#ccc", "losses": "#d9822b"}
_MAX_BARS = 30


@dataclass(frozen=True)
class Chart:
    title: str
    svg: bytes


def draw_charts(results: ExperimentResults, summaries: Sequence[ConditionSummary]) -> list[Chart]:
    """Draw the charts for which the results have data."""
    # Users choose the labels, so dollar signs in them must not start mathtext.
    with matplotlib.rc_context(
        {"text.parse_math": False, "svg.hashsalt": "askgaze", "font.size": 9}
    ):
        charts = [_accuracy_against_cost(cost, summaries) for cost in _COST_AXES]
        charts += [_win_loss_bars(summaries), _irrelevant_gaze(results)]
    return [chart for chart in charts if chart]


def _accuracy_against_cost(cost: str, summaries: Sequence[ConditionSummary]) -> Chart | None:
    metric = next(
        (name for name in _METRIC_LABELS if any(name in summary.scores for summary in summaries)),
        "",
    )
    by_name = defaultdict(list)
    for summary in summaries:
        if metric in summary.scores and cost in summary.costs:
            by_name[summary.name].append(summary)
    if not by_name:
        return None
    noun, label, unit = _COST_AXES[cost]
    axes = _new_axes(label, _METRIC_LABELS[metric])
    for (name, group), marker in zip(by_name.items(), cycle("osD^vP*"), strict=False):
        scale = 1 if metric == "judge_score" else 100
        mean, low, high = np.transpose([summary.scores[metric] for summary in group]) * scale
        errors = np.nan_to_num([mean - low, high - mean]).clip(0)
        costs = [summary.costs[cost] / unit for summary in group]
        axes.errorbar(costs, mean, errors, fmt=marker, label=name, elinewidth=0.7)
    return _render(f"Accuracy against {noun}", axes)


def _win_loss_bars(summaries: Sequence[ConditionSummary]) -> Chart | None:
    decided_by = "judge" if any("judge" in summary.win_loss for summary in summaries) else "truth"
    compared = [summary for summary in summaries if decided_by in summary.win_loss]
    if not 0 < len(compared) <= _MAX_BARS:
        return None
    axes = _new_axes("Share of questions, %", "", height=max(3.4, 0.8 + 0.25 * len(compared)))
    records = [summary.win_loss[decided_by] for summary in compared]
    counts = np.array([(record.wins, record.ties, record.losses) for record in records])
    shares = 100 * counts / counts.sum(1, keepdims=True)
    for part, (name, colour) in enumerate(_WIN_LOSS_COLOURS.items()):
        left = shares[:, :part].sum(1)
        axes.barh(
            [summary.label for summary in compared],
            shares[:, part],
            left=left,
            color=colour,
            label=name,
        )
    axes.invert_yaxis()
    return _render(f"Wins, ties and losses against the comparator, by {decided_by}", axes)


def _irrelevant_gaze(results: ExperimentResults) -> Chart | None:
    profiles_by_wearer: dict[str, list[list[float | None]]] = defaultdict(list)
    for quality in results.quality_rows:
        profiles_by_wearer[quality["wearer"]] += quality["irrelevant"]
    if not any(profiles_by_wearer.values()):
        return None
    axes = _new_axes("Time through the question, %", "Gaze off the target, %")
    bin_centres = (np.arange(PROFILE_BINS) + 0.5) * 100 / PROFILE_BINS
    for wearer, profiles in profiles_by_wearer.items():
        shares = np.ma.masked_invalid(np.array(profiles, float).reshape(-1, PROFILE_BINS)).mean(0)
        axes.plot(bin_centres, 100 * shares, "o-", label=results.wearer_label(wearer))
    axes.axhline(20, color="grey", linestyle=":", label="GLARIFY's study: lower bound")
    axes.plot(100, 50, "k*", clip_on=False, label="GLARIFY's study: at the end")
    axes.set(xlim=(0, 100), ylim=(0, None))
    return _render("Irrelevant gaze during a question", axes)


def _new_axes(x_label: str, y_label: str, height: float = 3.4) -> Axes:
    axes = Figure((7, height), layout="constrained").add_subplot(xlabel=x_label, ylabel=y_label)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _render(title: str, axes: Axes) -> Chart:
    figure, svg = axes.figure, io.BytesIO()
    assert isinstance(figure, Figure)
    figure.legend(loc="outside right upper", frameon=False)
    figure.savefig(svg, format="svg", metadata={"Date": None})
    return Chart(title, svg.getvalue())
