"""A benchmark's findings as figures, and as a page of text."""

import json
from typing import Any

import numpy as np

FORMAT_VERSION = 1
_SHORT_S = 1.5
_TITLES = {"ours": "askgaze", "peer": "peer", "stock_shrunken": "stock, shrunken", "stock": "stock"}
_STAGES = {
    "silence": "wait for silence",
    "words": "words, beyond that",
    "query": "query and messages",
    "model": "model",
    "first_word": "FIRST WORD",
    "audible": "first audible word",
}


def summarize_latency(found: dict[str, Any]) -> dict[str, Any]:
    """Times are milliseconds, as [median, 95th percentile]."""
    rows, floor = found["rows"], found["floor"]
    ours = rows["ours"]
    times = {name: _times(own) for name, own in rows.items()}
    rates = {name: _median(own, "tokens_a_second") for name, own in rows.items()}
    first_ms = times["ours"]["first_word"][0]
    short = [row for row in ours if row["speech_s"] < _SHORT_S]
    # Work that began ahead saves nothing while the question still waits for it.
    saved_ms = [max(0.0, row["model_work"] - row["model"]) for row in ours]
    summary = {
        "format_version": FORMAT_VERSION,
        "questions": {name: len(own) for name, own in rows.items()},
        "short_questions": len(short),
        "short_first_word_ms": _median(short, "first_word"),
        "cut_in_two": sum(row["parts"] > 1 for row in ours),
        "times_ms": times,
        "speedup": {n: t["first_word"][0] / first_ms for n, t in times.items() if n != "ours"},
        "tokens_a_second": rates,
        "query_cpu_ms": _spread(ours, "query_cpu"),
        "ahead": {
            "paid": sum(each > 0 for each in saved_ms),
            "saved_ms": np.mean(saved_ms),
            "wasted_ms": np.mean([row["ahead_wasted"] for row in ours]),
        },
        "times_the_floor": {
            "first_token": _median(ours, "model_work") / floor["first_token_ms"],
            "token": 1000 / rates["ours"] / floor["token_ms"],
        },
    }
    rounded: dict[str, Any] = json.loads(
        json.dumps(summary | found),
        parse_float=lambda text: round(float(text), 3),
        parse_constant=lambda _: None,
    )
    return rounded


def format_latency_report(figures: dict[str, Any]) -> str:
    names = [name for name in _TITLES if name in figures["times_ms"]]
    times, ahead, floor = (
        figures["times_ms"],
        figures["ahead"],
        figures["floor"],
    )
    over, sent, lost = (
        figures["times_the_floor"],
        figures["sent"],
        figures["lost"],
    )
    table = {"ms, median / 95%": [_TITLES[name] for name in names]}
    for stage, title in _STAGES.items():
        table[title] = [_pair(times[name].get(stage)) for name in names]
    table |= {
        "askgaze is faster by": [_cell(figures["speedup"].get(name), "{:.1f}×") for name in names],
        "tokens a second": [_cell(figures["tokens_a_second"][name], "{:.0f}") for name in names],
        "peak memory, GB": [f"{figures['peak_gb'][name]:.1f}" for name in names],
        "questions": [str(figures["questions"][name]) for name in names],
    }
    return "\n".join(
        [
            "From the end of speech. Voices are synthetic, and gaze is simulated.",
            *(f"  {_TITLES[name]}: {about}" for name, about in figures["about"].items()),
            "",
            *(f"{title:22}" + "".join(f"{c:>17}" for c in row) for title, row in table.items()),
            "",
            f"The {figures['short_questions']} questions under {_SHORT_S} s: first word in "
            f"{_cell(figures['short_first_word_ms'], '{:.0f}')} ms. "
            f"Questions cut in two: {figures['cut_in_two']}.",
            f"Working ahead paid in {ahead['paid']} of {figures['questions']['ours']}. It saved "
            f"{ahead['saved_ms']:.0f} ms a question, and outlines and waste took "
            f"{ahead['wasted_ms']:.0f} ms.",
            f"Floor to the first token: {floor['gflops']:.0f} GFLOP at "
            f"{floor['gflops_a_second']:.0f} a second is {floor['first_token_ms']:.0f} ms. "
            f"The model's work, ahead or not, is {over['first_token']:.1f}× that.",
            f"Floor for each token: {floor['weights_mb']:.0f} MB at {floor['gb_a_second']:.0f} "
            f"GB a second is {floor['token_ms']:.1f} ms. "
            f"Ours is {_cell(over['token'], '{:.1f}×')} that.",
            f"Finishing a query: {_pair(figures['query_cpu_ms'])} ms of CPU. "
            f"With nobody speaking: {sum(figures['idle_cores'].values()):.2f} cores.",
            "Lost: " + ", ".join(f"{lost[what]} of {sent[what]} {what}" for what in sent) + ".",
        ]
    )


def _times(rows: list[dict[str, Any]]) -> dict[str, list[float]]:
    return {stage: _spread(rows, stage) for stage in _STAGES if stage in rows[0]}


def _spread(rows: list[dict[str, Any]], name: str) -> list[float]:
    values = [row[name] for row in rows if not np.isnan(row[name])] or [np.nan]
    return list(np.percentile(values, [50, 95]))


def _median(rows: list[dict[str, Any]], name: str) -> float:
    return _spread(rows, name)[0]


def _pair(values: list[float] | None) -> str:
    return "{:.0f} / {:.0f}".format(*values) if values else ""


def _cell(value: float | None, form: str) -> str:
    return "–" if value is None else form.format(value)
