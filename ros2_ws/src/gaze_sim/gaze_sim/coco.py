"""Photographs with outlined objects in COCO's format: the one split, and balanced targets."""

import json
import random
import re
import zlib
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from gaze_core.errors import InputError, one_line, suggestion
from gaze_core.files.text import read_text
from gaze_core.scoring.ground_truth import polygon_mask

_TARGET_AREA = (0.01, 0.3)
_MOST_OF_ONE_KIND = 0.04


@dataclass(frozen=True, eq=False)
class ObjectInstance:
    """An object, outlined in its photograph's pixels."""

    id: int
    category: str
    outlines: tuple[NDArray[np.float64], ...]
    area_px: float


@dataclass(frozen=True, eq=False)
class Photograph:
    id: int
    path: Path
    width_px: int
    height_px: int
    objects: list[ObjectInstance] = field(default_factory=list)

    def mask(self, thing: ObjectInstance) -> NDArray[np.uint8]:
        return polygon_mask(thing.outlines, self.width_px, self.height_px)

    def depth(self, thing: ObjectInstance) -> NDArray[np.float32]:
        """How far inside its outline each pixel lies."""
        depth = cv2.distanceTransform(np.pad(self.mask(thing), 1), cv2.DIST_L2, 3)
        return np.asarray(depth[1:-1, 1:-1], np.float32)


def split_of(photograph_id: int | str) -> str:
    """A third of the photographs are for testing. Tuning and training use only the others."""
    number = photograph_id if isinstance(photograph_id, int) else zlib.crc32(photograph_id.encode())
    return "test" if number % 3 == 1 else "train"


class CocoDataset:
    """A folder with `instances.json`, and the photographs in `images/` or beside it."""

    def __init__(self, folder: Path) -> None:
        path = folder if folder.is_file() else folder / "instances.json"
        images = path.parent / "images" if (path.parent / "images").is_dir() else path.parent
        try:
            listing = json.loads(read_text(path))
            names = {each["id"]: str(each["name"]).lower() for each in listing["categories"]}
            self.photographs = {
                each["id"]: Photograph(
                    each["id"], images / each["file_name"], each["width"], each["height"]
                )
                for each in listing["images"]
            }
            for each in listing["annotations"]:
                if thing := _thing(each, names[each["category_id"]]):
                    self.photographs[each["image_id"]].objects.append(thing)
        except (ValueError, KeyError, TypeError) as error:
            what = f"it lacks {error}" if isinstance(error, KeyError) else one_line(error)
            raise InputError(f"{path}: not COCO's instances format: {what}.") from None

    def parse_categories(self, listed: str, setting: str) -> set[str]:
        """The names in a user's list, each of which some photograph must show."""
        known = {thing.category for each in self.photographs.values() for thing in each.objects}
        names = {" ".join(name.lower().split()) for name in re.split("[,;]", listed)} - {""}
        for name in sorted(names - known):
            raise InputError(
                f"{setting} has '{name}', which no photograph shows.{suggestion(name, known)}"
            )
        return names

    def targets(self, split: str) -> list[tuple[Photograph, ObjectInstance]]:
        """Objects worth asking about, one of each category in turn, so any prefix is balanced.

        Each covers 1 to 30% of a photograph that shows another kind of thing too, and is the only
        one of its kind taken from there.
        """
        chance = random.Random(0)
        by_category = defaultdict(list)
        for photograph in chance.sample(list(self.photographs.values()), len(self.photographs)):
            kinds = {thing.category for thing in photograph.objects}
            if split_of(photograph.id) == split and len(kinds) > 1:
                low, high = (s * photograph.width_px * photograph.height_px for s in _TARGET_AREA)
                objects = chance.sample(photograph.objects, len(photograph.objects))
                for thing in {t.category: t for t in objects if low <= t.area_px <= high}.values():
                    by_category[thing.category].append((photograph, thing))
        most = max(3, round(_MOST_OF_ONE_KIND * sum(map(len, by_category.values()))))
        rounds = zip_longest(*(found[:most] for found in by_category.values()))
        return [each for each in chain.from_iterable(rounds) if each]


def _thing(annotation: Any, category: str) -> ObjectInstance | None:
    """Crowds, whose masks are run-length coded, are left out."""
    polygons = annotation.get("segmentation")
    if annotation.get("iscrowd") or not isinstance(polygons, list):
        return None
    outlines = tuple(np.reshape(each, (-1, 2)).astype(float) for each in polygons if len(each) >= 6)
    area_px = sum(cv2.contourArea(each.astype(np.float32)) for each in outlines)
    return (
        ObjectInstance(abs(int(annotation["id"])), category, outlines, area_px)
        if area_px >= 1
        else None
    )
