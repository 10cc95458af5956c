"""Compares `referent`'s masks with `foveated`'s, on simulated gaze and on real search scanpaths.

The folder holds `coco/` and `interiors/`. Neither method was trained or tuned on these questions.
"""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.result_files import ResultFile, parse_data_folder, print_table
from gaze_core.clock import to_ns
from gaze_core.images import read_photograph
from gaze_core.records import GazeSample, Query, Utterance, Word
from gaze_core.scoring.ground_truth import polygon_mask
from gaze_lab.offline import recording_queries
from gaze_sim.coco import CocoDataset
from gaze_sim.wearer.scenarios import simulate_question
from gaze_sim.wearer.settings import WearerSettings
from gaze_tracker.queries import QueryBuilder
from gaze_vlm.methods import plan_views
from gaze_vlm.settings import MethodSettings

QUESTIONS, METHODS = 100, ("referent", "foveated")
_GAZE_PERIOD_MS, _QUESTION_S = 5, 0.6


def simulated(folder: Path, noise: float) -> Iterator[tuple[Query, np.ndarray]]:
    for photograph, target in CocoDataset(folder / "coco").targets("test"):
        annotated = simulate_question(photograph, target, "name", 0, WearerSettings(noise=noise))
        ((utterance, truth),) = annotated.questions
        (query,) = recording_queries(annotated.recording, [utterance], QueryBuilder())
        frame = query.keyframe.frame
        (outlines,) = truth.targets.at(frame.stamp_ns, frame)
        yield query, polygon_mask(outlines, frame.width_px, frame.height_px)


def searches(folder: Path) -> Iterator[tuple[Query, np.ndarray]]:
    """Each trial ends as its target is found, so "this" is placed on its last fixation."""
    lines = (folder / "interiors" / "trials.jsonl").read_text().splitlines()
    for trial in map(json.loads, lines[:: len(lines) // QUESTIONS]):
        frame = read_photograph(folder / "interiors" / "images" / trial["image"])
        points = np.c_[trial["x"], trial["y"]] / (frame.width_px, frame.height_px)
        samples = points.repeat((np.array(trial["dur_ms"]) // _GAZE_PERIOD_MS).astype(int), 0)
        gaze = [GazeSample(n * _GAZE_PERIOD_MS * 10**6, *p) for n, p in enumerate(samples.tolist())]
        end_ns = gaze[-1].stamp_ns
        word = Word("this", end_ns - round(trial["dur_ms"][-1] * 10**6), end_ns)
        utterance = Utterance(end_ns - to_ns(_QUESTION_S), end_ns, "What is this?", (word,))
        start_ns, _ = QueryBuilder().span_ns(utterance)
        window = [sample for sample in gaze if sample.stamp_ns >= start_ns]
        box = np.zeros((frame.height_px, frame.width_px), np.uint8)
        x0, y0, x1, y1 = map(round, trial["box"])
        box[max(y0, 0) : y1, max(x0, 0) : x1] = 1
        yield QueryBuilder().build("", utterance, [frame], window), box


def measure(query: Query, truth: np.ndarray, method: str) -> tuple[float, float]:
    """The mask's IoU with the truth, and the longer side of its box. No mask gives 0."""
    objects = plan_views(query, MethodSettings(method)).grounding.objects
    if not objects or objects[0].mask is None:
        return 0, 0
    mask, (x0, y0, x1, y1) = objects[0].mask, objects[0].box
    return (mask & truth).sum() / (mask | truth).sum(), max(x1 - x0, y1 - y0)


def main() -> None:
    folder, results = parse_data_folder(__doc__), ResultFile("masks")
    cases = {
        "simulated, noisy": simulated(folder, 1),
        "simulated, noise-free": simulated(folder, 0),
        "real search": searches(folder),
    }
    for gaze, questions in cases.items():
        if results.where(gaze=gaze):
            continue
        rows = np.array(
            [[measure(*each, m) for m in METHODS] for each in islice(questions, QUESTIONS)]
        )
        for method, (ious, sides_px) in zip(METHODS, rows.transpose(1, 2, 0), strict=True):
            results.add(
                gaze=gaze,
                method=method,
                median_iou=round(float(np.median(ious)), 2),
                mean_iou=round(float(np.mean(ious)), 2),
                over_half=int(np.sum(ious > 0.5)),
                median_side_px=int(np.median(sides_px)),
            )
    header = ["Gaze", "Method", "Median IoU", "Mean IoU", "IoU over 0.5", "Median side, px"]
    print_table(header, [list(row.values()) for row in results.where()])


if __name__ == "__main__":
    main()
