"""Whether people's own descriptions choose the right one of two objects that share the gaze.

The folder is the test data. The rival is the nearest other described object in the photograph, or
else the largest other outlined one. Gaze alternates evenly between the two. A third of the
photographs were used to set the weights of the evidence, and are left out.
"""

import json
import zlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from benchmarks.result_files import ResultFile, parse_data_folder, print_table
from gaze_core import images
from gaze_core.clock import to_ns
from gaze_core.files.jsonl import read_rows
from gaze_core.heatmap import box_iou
from gaze_core.records import Box, Frame, GazeSample, Query, Utterance
from gaze_core.scoring.ground_truth import polygon_mask
from gaze_tracker.queries import QueryBuilder
from gaze_vlm.answerer import answer
from gaze_vlm.models.interface import NoModel
from gaze_vlm.settings import MethodSettings

_LOOKS, _LOOK_S, _RATE_HZ = 6, 0.4, 100
_MIN_IOU = 0.1
"""A box that overlaps the target's by less than this is only a part of it."""


def trials(data: Path, tuning: bool = False) -> Iterator[dict[str, Any]]:
    rows = [*read_rows(data / "wordings" / "descriptions.jsonl")]
    for number, row in sorted(enumerate(rows), key=lambda each: each[1]["image"]):
        if (zlib.crc32(row["image"].encode()) % 3 == 0) != tuning:
            continue
        target = _box(row["box_xywh"])
        described = {_box(each["box_xywh"]) for each in rows if each["image"] == row["image"]}
        others = sorted(described - {target}, key=lambda box: _distance(box, target))
        others += sorted(
            _outlines(data, row["image"]), key=lambda b: -np.prod(np.subtract(b[2:], b[:2]))
        )
        if rival := next((box for box in others if box_iou(box, target) < 0.5), None):
            yield row | {"number": number, "target": target, "rival": rival}


def shared_gaze_query(data: Path, trial: dict[str, Any], text: str) -> Query:
    """The order of the two objects does not depend on which is the target."""
    frame = images.read_photograph(data / trial["image"])
    points = [
        _centre(data, trial["image"], box, frame)
        for box in sorted((trial["target"], trial["rival"]))
    ]
    count = round(_LOOKS * _LOOK_S * _RATE_HZ)
    gaze = [GazeSample(to_ns(i / _RATE_HZ), *points[i * _LOOKS // count % 2]) for i in range(count)]
    return QueryBuilder().build("q", Utterance(0, gaze[-1].stamp_ns, text), [frame], gaze)


def question_about(description: str) -> str:
    has_article = description.lower().split()[0] in ("a", "an", "the", "this")
    return f"Tell me about {'' if has_article else 'the '}{description.strip(' .')}."


def is_right(box: Box, trial: dict[str, Any], min_iou: float = 0) -> bool:
    """Whether it overlaps the target more than the rival."""
    return box_iou(box, trial["target"]) > max(min_iou, box_iou(box, trial["rival"]))


def _play(data: Path, trial: dict[str, Any]) -> dict[str, Any]:
    row: dict[str, Any] = {"number": trial["number"]}
    for name, text in (("gaze", "Tell me about this."), ("words", question_about(trial["text"]))):
        outcome = answer(shared_gaze_query(data, trial, text), NoModel(), MethodSettings())
        row[name] = any(is_right(each.box, trial) for each in outcome.objects[:1])
        row[f"{name}_whole"] = any(is_right(o.box, trial, _MIN_IOU) for o in outcome.objects[:1])
        row[f"{name}_declined"] = bool(outcome.text)
    return row


@cache
def _instances(path: Path) -> Any:
    return json.loads(path.read_text())


@cache
def _outlines(data: Path, image: str) -> dict[Box, list[Any]]:
    listing, outlines = _instances(data / Path(image).parts[0] / "instances.json"), {}
    for each in listing["annotations"]:
        if each["image_id"] == int(Path(image).stem) and isinstance(each["segmentation"], list):
            polygons = [np.reshape(points, (-1, 2)) for points in each["segmentation"]]
            corners = np.r_[np.vstack(polygons).min(0), np.vstack(polygons).max(0)]
            outlines[Box(*corners.round().astype(int).tolist())] = polygons
    return outlines


def _centre(data: Path, image: str, box: Box, frame: Frame) -> tuple[float, float]:
    """The point that is deepest inside the object's outline."""
    outlines = _outlines(data, image)
    polygons = outlines[max(outlines, key=lambda each: box_iou(each, box))]
    mask = polygon_mask(polygons, frame.width_px, frame.height_px).astype(np.uint8)
    depths = cv2.distanceTransform(np.pad(mask, 1), cv2.DIST_L2, 3)[1:-1, 1:-1]
    row, column = np.unravel_index(depths.argmax(), depths.shape)
    return (int(column) + 0.5) / frame.width_px, (int(row) + 0.5) / frame.height_px


def _box(xywh: list[float]) -> Box:
    x, y, width, height = xywh
    return Box(round(x), round(y), round(x + width), round(y + height))


def _distance(one: Box, other: Box) -> float:
    return float(np.linalg.norm(np.subtract(one, other).reshape(2, 2).mean(0)))


def main() -> None:
    data, results = parse_data_folder(__doc__), ResultFile("descriptions")
    for trial in trials(data):
        if not results.where(number=trial["number"]):
            results.add(**_play(data, trial))
    rows = results.where()
    measures = {
        "Gaze alone": "gaze",
        "With the description": "words",
        "The same, and more than a small part of it": "words_whole",
        "Not found": "words_declined",
    }
    table = [
        [name, len(rows), f"{100 * np.mean([r[key] for r in rows]):.0f}"]
        for name, key in measures.items()
    ]
    print_table(["", "Descriptions", "%"], table)


if __name__ == "__main__":
    main()
