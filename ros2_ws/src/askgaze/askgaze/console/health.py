"""Whether the streams flow and the nodes are well, from what the nodes count and say."""

from collections import deque
from collections.abc import Mapping
from typing import NamedTuple

from gaze_core.files.jsonl import JsonObject

_OVER_S, _SILENT_S = 2.0, 4.0
_LEAST_TRACKED = 0.5


class Report(NamedTuple):
    """A node's, and when it came, on a steady clock."""

    at_s: float
    starting: bool
    warning: str
    counts: Mapping[str, int]


class HealthMonitor:
    def __init__(self, nodes: list[str]) -> None:
        self._reports: dict[str, deque[Report]] = {name: deque() for name in nodes}

    def add(self, node: str, report: Report) -> None:
        (reports := self._reports[node]).append(report)
        while reports[0].at_s < report.at_s - _OVER_S:
            reports.popleft()

    def lights(self, now_s: float, paused: bool) -> list[JsonObject]:
        """Each has a `name`, a `text`, and whether it is `well`."""
        frames, gaze, tracked = (
            self._rate("synchronizer", what, now_s)
            for what in ("frames", "gaze samples", "gaze samples on the frame")
        )
        share = min(1.0, tracked / gaze) if gaze else 0.0
        lights = [
            ("Video", f"{frames:.0f} Hz", frames > 0),
            ("Gaze", f"{gaze:.0f} Hz, {share:.0%} tracked", share >= _LEAST_TRACKED),
        ]
        if "transcriber" in self._reports:
            heard = self._rate("transcriber", "chunks", now_s) > 0
            lights.append(("Sound", "arriving" if heard else "none", heard))
        if paused:
            lights = [(name, "paused", False) for name, _, _ in lights]
        for node, reports in self._reports.items():
            title = "Model" if node == "vlm" else node.capitalize()
            if not reports or reports[-1].starting:
                lights.append((title, "starting", False))
            elif now_s - reports[-1].at_s > _SILENT_S:
                lights.append((title, "not answering", False))
            elif reports[-1].warning:
                lights.append((title, reports[-1].warning, False))
            elif node == "recorder":
                lights.append(("Recorder", "paused" if paused else "recording", not paused))
            elif (battery := reports[-1].counts.get("battery percent")) is not None:
                lights.append(("Battery", f"{battery}%", True))
        return [{"name": name, "text": text, "well": well} for name, text, well in lights]

    def _rate(self, node: str, what: str, now_s: float) -> float:
        reports = self._reports[node]
        if len(reports) < 2 or now_s - reports[-1].at_s > _SILENT_S:
            return 0.0
        first, last = reports[0], reports[-1]
        counted = last.counts.get(what, 0) - first.counts.get(what, 0)
        return max(0.0, counted / max(1e-3, last.at_s - first.at_s))
