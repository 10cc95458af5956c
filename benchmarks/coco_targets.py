"""Questions about outlined objects in COCO photographs, with simulated gaze resting on each."""

import json
import random
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from gaze_core.images import read_photograph
from gaze_core.records import GazeSample, Query, Utterance
from gaze_core.settings.geometry import RegionSettings
from gaze_tracker.queries import QueryBuilder

# These comparisons hold the method, its region and its wording still, whatever the defaults.
REGION = RegionSettings(rho=0.3, sigma_deg=3, min_region_deg=20)
WORDING = {"naming_prompt": "{question}", "naming_reply_start": "This is a"}


@dataclass(frozen=True)
class Target:
    id: int
    photograph: Path
    category: str
    x: float
    y: float

    def query(self, question: str, region: RegionSettings = REGION) -> Query:
        builder = QueryBuilder(region=region)
        frames, gaze = [read_photograph(self.photograph)], [GazeSample(0, self.x, self.y)]
        return builder.build(str(self.id), Utterance(0, 0, question), frames, gaze)


class CocoTargets:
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


def _deepest_point(outlines: list[list[float]], width: int, height: int) -> tuple[float, float]:
    mask = np.zeros((height + 2, width + 2), np.uint8)
    cv2.fillPoly(mask, [np.reshape(each, (-1, 2)).astype(np.int32) + 1 for each in outlines], (1,))
    mask[[0, -1]] = mask[:, [0, -1]] = 0
    y, x = np.unravel_index(cv2.distanceTransform(mask, cv2.DIST_L2, 3).argmax(), mask.shape)
    return float(x - 0.5) / width, float(y - 0.5) / height
