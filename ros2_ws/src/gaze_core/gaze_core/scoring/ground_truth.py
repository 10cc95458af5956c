"""A question in a recording, with what is known about its right answer."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from gaze_core.camera import Camera
from gaze_core.records import Box, Frame, Utterance
from gaze_tracker.recordings.recording import Recording

Polygon = NDArray[np.float64]
"""A polygon's corners, as points × (x, y) in pixels."""


@dataclass(frozen=True, eq=False)
class TargetOutlines:
    """The things meant, outlined on a flat scene, and how that scene lies in each frame."""

    objects: tuple[tuple[Polygon, ...], ...] = ()
    stamps_ns: NDArray[np.int64] = field(default_factory=lambda: np.zeros(1, np.int64))
    scene_to_frame: NDArray[np.float64] = field(default_factory=lambda: np.eye(3)[None])
    frame_px: tuple[int, int] | None = None
    """The size of frame that `scene_to_frame` is for, in a recording that has several."""

    @classmethod
    def from_box(cls, box: Box) -> "TargetOutlines":
        x0, y0, x1, y1 = box
        return cls(((np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)], float),),))

    def at(self, stamp_ns: int, image: Frame | Camera) -> list[list[Polygon]]:
        """Each thing's outlines in the frame nearest to that moment, in that image's pixels."""
        homography = self.scene_to_frame[np.abs(self.stamps_ns - stamp_ns).argmin()]
        if self.frame_px:
            across, down = np.divide((image.width_px, image.height_px), self.frame_px)
            homography = np.diag([across, down, 1]) @ homography
        return [[apply_homography(each, homography) for each in thing] for thing in self.objects]


@dataclass(frozen=True, eq=False)
class GroundTruth:
    """`answer` is a category if `check` is "object", and words to be found if it is "words".

    `reference` and `caption` are for judges.
    """

    check: Literal["object", "words", ""] = ""
    answer: str = ""
    reference: str = ""
    caption: str = ""
    targets: TargetOutlines = field(default_factory=TargetOutlines)

    def to_json(self) -> dict[str, Any]:
        targets = self.targets
        return {
            "check": self.check,
            "answer": self.answer,
            "reference": self.reference,
            "caption": self.caption,
            "outlines": [[each.round(2).tolist() for each in thing] for thing in targets.objects],
            "frame_stamps_ns": targets.stamps_ns.tolist(),
            "scene_to_frame": targets.scene_to_frame.tolist(),
        }

    @classmethod
    def from_json(cls, fields: dict[str, Any], zero_ns: int) -> "GroundTruth":
        """Every field may be left out. Stamps in it count from `zero_ns`."""
        objects = fields.get("outlines", ())
        stamps_ns = np.array(fields.get("frame_stamps_ns", [0]), np.int64) + zero_ns
        targets = TargetOutlines(
            tuple(tuple(np.array(e, float).reshape(-1, 2) for e in thing) for thing in objects),
            stamps_ns,
            np.array(fields.get("scene_to_frame", np.eye(3)), float).reshape(len(stamps_ns), 3, 3),
        )
        answer = str(fields.get("answer", ""))
        check = fields.get("check", "words" if answer else "")
        if check not in ("object", "words", ""):
            raise ValueError(f"check is {check!r}, not 'object' or 'words'")
        reference, caption = str(fields.get("reference", answer)), str(fields.get("caption", ""))
        return cls(check, answer, reference, caption, targets)


@dataclass(frozen=True, eq=False)
class AnnotatedRecording:
    """One recording and its questions. `group` is the photograph or participant it comes from."""

    group: str
    recording: Recording
    questions: tuple[tuple[Utterance, GroundTruth], ...]


def polygon_mask(outlines: Iterable[Polygon], width_px: int, height_px: int) -> NDArray[np.uint8]:
    """A mask that is 1 inside any outline. Filled together, their overlaps would cancel."""
    mask = np.zeros((height_px, width_px), np.uint8)
    for outline in outlines:
        cv2.fillPoly(mask, [outline.round().astype(np.int32)], (1,))
    return mask


def apply_homography(points: Polygon, homography: NDArray[np.float64]) -> Polygon:
    return np.asarray(cv2.perspectiveTransform(points[None], homography)[0], np.float64)
