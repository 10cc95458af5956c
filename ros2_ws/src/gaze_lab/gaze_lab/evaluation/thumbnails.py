"""Small pictures for the report's gallery and for raters: what was meant, and what was shown."""

import hashlib
from collections.abc import Sequence

import cv2
import numpy as np

from gaze_core import images
from gaze_core.files.text import write_atomically
from gaze_core.records import Pixels, Query
from gaze_core.scoring.ground_truth import TargetOutlines
from gaze_lab.evaluation.results_store import ResultsStore

_VIEW_HEIGHT_PX, _SCENE_HEIGHT_PX = 200, 400
_MEANT, _LOOKED_AT = (0, 230, 0), (255, 60, 255)


def save_views_thumbnail(store: ResultsStore, name: str, views: Sequence[Pixels]) -> None:
    _save(store, name, np.hstack([_at_height(view, _VIEW_HEIGHT_PX) for view in views]))


def save_scene_thumbnail(store: ResultsStore, query: Query, targets: TargetOutlines) -> str:
    """The keyframe with the things meant outlined and the fixations ringed. Returns its name."""
    frame = query.keyframe.frame
    pixels = _at_height(images.decode(frame.data), _SCENE_HEIGHT_PX).copy()
    height, width = pixels.shape[:2]
    for thing in targets.at(frame.stamp_ns, frame):
        outlines = [(each * height / frame.height_px).astype(np.int32) for each in thing]
        cv2.polylines(pixels, outlines, True, _MEANT, 2, cv2.LINE_AA)
    for each in query.fixations:
        cv2.circle(
            pixels, (round(each.x * width), round(each.y * height)), 6, _LOOKED_AT, 2, cv2.LINE_AA
        )
    name = "scene-" + hashlib.sha256(pixels.tobytes()).hexdigest()[:16]
    _save(store, name, pixels)
    return name


def _save(store: ResultsStore, name: str, pixels: Pixels) -> None:
    if not (path := store.picture(name)).exists():
        write_atomically(path, images.frame_from_rgb(0, pixels).data)


def _at_height(pixels: Pixels, height_px: int) -> Pixels:
    return images.resize(pixels, max(1, pixels.shape[1] * height_px // pixels.shape[0]), height_px)
