"""Finds the object of every segment in one part of a recording. Parts do not depend on each other.

The longest fixation that no known outline explains is given to the detector. Its object is then
carried both ways in time, and explains the other fixations on it without a network.
"""

import base64
from collections import Counter
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from gaze_core import images
from gaze_core.camera import GAZE_ERROR_DEG, Camera
from gaze_core.clock import to_s
from gaze_core.files.jsonl import JsonObject
from gaze_core.heatmap import expand_box
from gaze_core.recording import Recording
from gaze_core.records import Box, Frame
from gaze_lab.looks.detections import Detection, Detector
from gaze_lab.looks.gaze_assignment import Candidate, assign_gaze
from gaze_lab.looks.gaze_events import GazeTrack, Segment
from gaze_lab.looks.part_video import PartVideo, read_part_video
from gaze_lab.looks.scene_flow import Edges
from gaze_lab.looks.tracklets import Scene, Tracklet
from gaze_tracker.recordings.page_video import open_video

_NEAR_GAZE_DEG, _NEAR_OUTLINE_DEG, _TRUSTED_DEG = 1.2, 0.3, 3.0
"""The detector is skipped for gaze near an earlier gaze point that found an object. It is also
skipped for gaze on that object's outline, but only within `_TRUSTED_DEG` of the earlier point,
because one outline may span several objects."""
_SURE, _MIN_SOLIDITY = 0.8, 0.8
"""Below this confidence or solidity, the detector is skipped only within half of `_NEAR_GAZE_DEG`
of the earlier point. A ragged outline often joins an object to its neighbour or to the table."""
_FAR_DEG = 6.0
"""Outlines further than this from the gaze are not checked."""
_EMPTY_PLACE_DEG, _GAZE_WINDOW_S, _THUMBNAIL_PX = 4.0, 0.05, 96
PER_MILLE = 1000
"""The page's coordinates are whole thousandths, which keeps it small."""


@dataclass(frozen=True, eq=False)
class Part:
    """`segments` are those whose middle is in `span_s`, and `gaze` covers them."""

    span_s: tuple[float, float]
    segments: list[Segment]
    gaze: GazeTrack


def track_part(
    recording: Recording, camera: Camera, part: Part, detector: Detector, video_file: Path
) -> JsonObject:
    """Write the part's video, and return what `assembly.assemble` needs of it."""
    times_s = ((to_s(ns - recording.start_ns), found) for ns, found in detector.stored)
    stored = [(at_s, found) for at_s, found in times_s if part.span_s[0] <= at_s < part.span_s[1]]
    moments_s = {segment.middle_s: not segment.is_brief for segment in part.segments}
    moments_s |= {at_s: True for at_s, _ in stored}
    with open_video(video_file, "matroska") as video:
        part_video = read_part_video(recording, camera, part.span_s, moments_s, video)
    tracker = _PartTracker(part_video, part.gaze.tracked())
    for at_s, found in stored:
        if at_s in part_video.nearest:
            tracker.add(part_video.nearest[at_s], found)
    return tracker.to_json(tracker.explain(part.segments, detector), part)


class _PartTracker:
    def __init__(self, part_video: PartVideo, gaze: GazeTrack) -> None:
        self._video, self._gaze = part_video, gaze
        self._size_px = np.array([part_video.camera.width_px, part_video.camera.height_px])
        self._degree_px = part_video.camera.span_px(1.0)
        self._tracklets: list[Tracklet] = []

    def add(
        self, number: int, found: Detection | None, gaze: NDArray[np.float64] | None = None
    ) -> None:
        if found:
            box = found.box * np.tile(self._size_px, 2)
        else:
            assert gaze is not None
            box = np.tile(gaze, 2) + np.repeat([-0.5, 0.5], 2) * _EMPTY_PLACE_DEG * self._degree_px
        scene = Scene(self._video.flow, self._video.stills)
        self._tracklets.append(Tracklet(scene, number, box, found, gaze))

    def explain(
        self, segments: list[Segment], detector: Detector
    ) -> dict[Segment, Tracklet | None]:
        """The tracklet under each segment that has a frame."""
        shown = [segment for segment in segments if segment.middle_s in self._video.nearest]
        lengths_ms = Counter[int]()
        for segment in shown:
            lengths_ms.update({segment.group: round(1000 * (segment.end_s - segment.start_s))})
        gaze = {segment: self._gaze_during(segment) for segment in shown}
        for segment in sorted(shown, key=lambda each: -lengths_ms[each.group]):
            number, point = gaze[segment]
            if not (segment.is_brief or self._is_explained(number, point)):
                x, y = (point / self._size_px).tolist()
                detections = detector.detect(self._video.frames[number], (x, y))
                for found in detections:
                    self.add(number, found, point)
                if not detections:
                    self.add(number, None, point)
        candidates = [self._candidates(*gaze[segment]) for segment in shown]
        under = assign_gaze(candidates, [each.end_s - each.start_s for each in shown])
        return dict(zip(shown, under, strict=True))

    def _gaze_during(self, segment: Segment) -> tuple[int, NDArray[np.float64]]:
        """The segment's image, and the gaze at that image's time."""
        number, gaze = self._video.nearest[segment.middle_s], self._gaze.between(*segment[:2])
        if not len(gaze.times_s):
            gaze = self._gaze
        apart_s = np.abs(gaze.times_s - self._video.times_s[number])
        point = np.median(gaze.points[apart_s <= apart_s.min() + _GAZE_WINDOW_S], 0)
        return number, point * self._size_px

    def _near(self, number: int, point: NDArray[np.float64]) -> dict[Tracklet, Edges]:
        """The tracklets that are found near a point of an image, with their boxes."""
        far_px = _FAR_DEG * self._degree_px
        return {
            tracklet: located
            for tracklet in self._tracklets
            if (box := tracklet.boxes.get(number)) is not None
            and np.abs(point - point.clip(box[:2], box[2:])).max() <= far_px
            and (located := tracklet.locate(number)) is not None
        }

    def _is_explained(self, number: int, point: NDArray[np.float64]) -> bool:
        for tracklet, box in self._near(number, point).items():
            to_gaze_deg = tracklet.to_gaze_px(box, point) / self._degree_px
            is_sure = not (found := tracklet.detection) or (
                found.confidence >= _SURE and found.solidity >= _MIN_SOLIDITY
            )
            is_on_it = tracklet.to_outline_px(box, point) <= _NEAR_OUTLINE_DEG * self._degree_px
            reach_deg = _TRUSTED_DEG if is_on_it else _NEAR_GAZE_DEG
            if to_gaze_deg <= (reach_deg if is_sure else _NEAR_GAZE_DEG / 2):
                return True
        return False

    def _candidates(self, number: int, point: NDArray[np.float64]) -> dict[Tracklet, Candidate]:
        """The outlines within an eye tracker's error of the gaze."""
        return {
            tracklet: Candidate(
                ((tracklet.outline(box) - point) / self._degree_px).astype(np.float32),
                tracklet.confidence,
            )
            for tracklet, box in self._near(number, point).items()
            if tracklet.to_outline_px(box, point) <= GAZE_ERROR_DEG * self._degree_px
        }

    def to_json(self, under: dict[Segment, Tracklet | None], part: Part) -> JsonObject:
        looked_at = set(under.values())
        objects = [
            each for each in self._tracklets if each in looked_at or each.confidence >= _SURE
        ]
        numbers = {tracklet: number for number, tracklet in enumerate(objects)}
        times_s = self._video.times_s
        return {
            "end_s": max((each for each in times_s if each < part.span_s[1]), default=None),
            "tracklets": [self._tracklet_json(each) for each in objects],
            "places": [
                (numbers[one], numbers[other], evidence)
                for one, other in combinations(objects, 2)
                if (evidence := one.evidence_of_place(other))
            ],
            "segments": [
                (*segment, numbers.get(seen) if seen else None, self._boxes_during(segment, seen))
                for segment, seen in under.items()
            ],
        }

    def _tracklet_json(self, tracklet: Tracklet) -> JsonObject:
        found, last = tracklet.detection, len(self._video.times_s) - 1
        assert found
        at_ends = (tracklet.locate(number) for number in (0, last))
        return {
            "confidence": found.confidence,
            "names": found.names,
            "match": found.match,
            "embedding": None if found.embedding is None else found.embedding.tolist(),
            "stored_id": found.stored_id,
            "shape": (PER_MILLE * found.shape).round().astype(int).ravel().tolist(),
            "at_ends": [None if o is None else tracklet.outline(o).tolist() for o in at_ends],
            "picture": _thumbnail(self._video.frames[tracklet.number], found),
        }

    def _boxes_during(self, segment: Segment, tracklet: Tracklet | None) -> list[list[int]]:
        """Rows of the time in milliseconds, and the box."""
        if not (tracklet and tracklet.detection):
            return []
        times_s, own = self._video.times_s, self._video.nearest[segment.middle_s]
        first, last = np.searchsorted(times_s, segment[:2], "right").tolist()
        located = tracklet.locate(own)
        assert located is not None
        drift, scale = located - tracklet.boxes[own], PER_MILLE / np.tile(self._size_px, 2)
        return [
            np.r_[1000 * times_s[number], scale * (box + drift)].round().astype(int).tolist()
            for number in range(max(0, first - 1), last)
            if (box := tracklet.boxes.get(number)) is not None
        ]


def _thumbnail(frame: Frame, found: Detection) -> str:
    """A square around the object, as JPEG in base 64."""
    size_px = frame.width_px, frame.height_px
    box = Box(*(found.box * (size_px * 2)).astype(int).tolist())
    side_px = min(max(8, round(1.2 * max(box.x1 - box.x0, box.y1 - box.y0))), *size_px)
    x, y = (box.x0 + box.x1) // 2, (box.y0 + box.y1) // 2
    x0, y0, x1, y1 = expand_box(Box(x, y, x, y), (side_px, side_px), size_px)
    crop = images.decode(frame.data)[y0:y1, x0:x1]
    small = cv2.resize(crop, (_THUMBNAIL_PX,) * 2, interpolation=cv2.INTER_AREA)
    return base64.b64encode(images.frame_from_rgb(0, np.asarray(small, np.uint8)).data).decode()
