"""The COCO objects that `benchmarks.prompts` asks about, with one gaze point inside each.

`gaze_sim.coco` is not used, because the stored results depend on the order of the raw annotations
and on their `area` field, and it keeps neither.
"""

import random
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from gaze_core.files.json_files import read_json
from gaze_core.images import read_photograph
from gaze_core.records import GazeSample, Query, Utterance
from gaze_core.settings.geometry import RegionSettings
from gaze_tracker.queries import QueryBuilder

# Fixed here, so that stored results remain comparable when the defaults change.
REGION = RegionSettings(rho=0.3, sigma_deg=3, min_region_deg=20)
WORDING = {"naming_prompt": "{question}", "naming_reply_start": "This is a"}


@dataclass(frozen=True)
class Target:
    """An object, with the point farthest inside its outline as fractions of the photograph."""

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
    """Photographs whose id is divisible by 3 are for tuning, and the others are for testing."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._coco = read_json(folder / "instances.json")
        self._categories = {entry["id"]: entry["name"] for entry in self._coco["categories"]}

    def targets(self, count: int, tuning: bool) -> list[Target]:
        """Sample objects that cover 2 to 30% of a photograph with other categories in it.

        No category supplies more than 5% of `count`, or 3 objects if that is more.
        """
        photographs = {image["id"]: image for image in self._coco["images"]}
        categories_by_image = defaultdict(set)
        for annotation in self._coco["annotations"]:
            categories_by_image[annotation["image_id"]].add(annotation["category_id"])
        shuffled = random.Random(0).sample(
            self._coco["annotations"], len(self._coco["annotations"])
        )
        chosen: dict[tuple[int, str], Target] = {}
        counts: Counter[str] = Counter()
        for annotation in shuffled:
            photo, category = (
                photographs[annotation["image_id"]],
                self._categories[annotation["category_id"]],
            )
            if (
                (photo["id"] % 3 == 0) == tuning
                and not annotation["iscrowd"]
                and len(categories_by_image[photo["id"]]) > 1
                and 0.02 <= annotation["area"] / (photo["width"] * photo["height"]) <= 0.3
                and counts[category] < max(3, count // 20)
                and (photo["id"], category) not in chosen
            ):
                counts[category] += 1
                x, y = _deepest_point(annotation["segmentation"], photo["width"], photo["height"])
                path = self._folder / "images" / photo["file_name"]
                chosen[photo["id"], category] = Target(annotation["id"], path, category, x, y)
        return list(chosen.values())[:count]


def _deepest_point(outlines: list[list[float]], width: int, height: int) -> tuple[float, float]:
    mask = np.zeros((height + 2, width + 2), np.uint8)
    cv2.fillPoly(
        mask, [np.reshape(outline, (-1, 2)).astype(np.int32) + 1 for outline in outlines], (1,)
    )
    mask[[0, -1]] = mask[:, [0, -1]] = 0
    y, x = np.unravel_index(cv2.distanceTransform(mask, cv2.DIST_L2, 3).argmax(), mask.shape)
    return float(x - 0.5) / width, float(y - 0.5) / height
