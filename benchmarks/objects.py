"""Questions about outlined objects in COCO photographs, with simulated gaze resting on each."""

import json
import random
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from gaze_core.heatmap import RegionSettings
from gaze_core.images import read_photograph
from gaze_core.records import GazeSample, Query, Utterance
from gaze_tracker.queries import QueryBuilder

_OTHER_NAMES = {
    "person": "man|men|woman|women|boy|girl|child|people|player|skier|surfer|baby|lady",
    "bicycle": "bike",
    "motorcycle": "motorbike|scooter",
    "airplane": "plane|aircraft|jet",
    "tv": "television|monitor",
    "couch": "sofa",
    "cell phone": "phone|smartphone|cellphone",
    "dining table": "table",
    "potted plant": "plant",
    "refrigerator": "fridge",
    "cup": "mug",
    "donut": "doughnut",
    "cow": "cattle|bull|calf",
    "dog": "puppy",
    "cat": "kitten",
    "sheep": "lamb",
    "boat": "ship|sailboat",
    "suitcase": "luggage",
    "handbag": "purse|bag",
    "oven": "stove",
    "fire hydrant": "hydrant",
    "tennis racket": "racket|racquet",
    "sports ball": "ball",
    "wine glass": "glass",
    "baseball glove": "glove",
    "baseball bat": "bat",
    "teddy bear": "stuffed animal",
    "skis": "ski",
}


@dataclass(frozen=True)
class Target:
    id: int
    photograph: Path
    category: str
    x: float
    y: float

    def query(self, question: str, region: RegionSettings | None = None) -> Query:
        builder = QueryBuilder(region=region or RegionSettings())
        frames, gaze = [read_photograph(self.photograph)], [GazeSample(0, self.x, self.y)]
        return builder.build(str(self.id), Utterance(0, 0, question), frames, gaze)


class Objects:
    """Photographs whose id divides by 3 are for tuning; the others are for reporting."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._coco = json.loads((folder / "instances.json").read_text())
        self._categories = {each["id"]: each["name"] for each in self._coco["categories"]}

    def targets(self, count: int, tuning: bool) -> list[Target]:
        """Objects of 2 to 30% of a photograph that shows other kinds too, few of any one kind."""
        photographs = {each["id"]: each for each in self._coco["images"]}
        kinds = defaultdict(set)
        for each in self._coco["annotations"]:
            kinds[each["image_id"]].add(each["category_id"])
        shuffled = random.Random(0).sample(
            self._coco["annotations"], len(self._coco["annotations"])
        )
        chosen: dict[tuple[int, str], Target] = {}
        taken: Counter[str] = Counter()
        for each in shuffled:
            photo, category = photographs[each["image_id"]], self._categories[each["category_id"]]
            if (
                (photo["id"] % 3 == 0) == tuning
                and not each["iscrowd"]
                and len(kinds[photo["id"]]) > 1
                and 0.02 <= each["area"] / (photo["width"] * photo["height"]) <= 0.3
                and taken[category] < max(3, count // 20)
                and (photo["id"], category) not in chosen
            ):
                taken[category] += 1
                x, y = _deepest_point(each["segmentation"], photo["width"], photo["height"])
                path = self._folder / "images" / photo["file_name"]
                chosen[photo["id"], category] = Target(each["id"], path, category, x, y)
        return list(chosen.values())[:count]

    def first_named(self, answer: str) -> str | None:
        """The first category that an answer names, so that listing everything earns nothing."""
        found = []
        for name in self._categories.values():
            names = "|".join(filter(None, [name, _OTHER_NAMES.get(name)]))
            if match := re.search(rf"\b({names})(e?s)?\b", answer.lower()):
                found.append((match.start(), -match.end(), name))
        return min(found)[2] if found else None


def _deepest_point(outlines: list[list[float]], width: int, height: int) -> tuple[float, float]:
    mask = np.zeros((height + 2, width + 2), np.uint8)
    cv2.fillPoly(mask, [np.reshape(each, (-1, 2)).astype(np.int32) + 1 for each in outlines], (1,))
    mask[[0, -1]] = mask[:, [0, -1]] = 0
    y, x = np.unravel_index(cv2.distanceTransform(mask, cv2.DIST_L2, 3).argmax(), mask.shape)
    return float(x - 0.5) / width, float(y - 0.5) / height
