"""Re-identifying objects from one utterance to the next, so that each keeps its id."""

from collections import deque
from itertools import count
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from gaze_core import images
from gaze_core.heatmap import box_iou, expand_box
from gaze_core.records import Box, Frame

_WORKING_SIDE_PX, _MIN_TEMPLATE_PX = 240, 12
_TEMPLATE_SCALE = 1.3
"""A template includes some of the surroundings, which tell two like objects apart."""
_MAX_RMS_DIFFERENCE, _MIN_IOU = 28.0, 0.4
_DIFFERENCE_PER_PX = 0.02
"""Of places that match equally well, the nearest to where the object was wins."""
_MAX_TRACKS = 12


class _Track(NamedTuple):
    """`box` and `template_box` are in pixels of the reduced frame."""

    id: int
    box: Box
    template_box: Box
    template: NDArray[np.uint8]


class ObjectTracker:
    """Remembers how the last few objects looked, and searches each new keyframe for them."""

    def __init__(self) -> None:
        self._tracks: deque[_Track] = deque(maxlen=_MAX_TRACKS)
        self._ids = count(1)

    def identify(self, frame: Frame, box: Box) -> int:
        """The id of the earlier object that is now in `box`, or else a new id."""
        scale = min(1.0, _WORKING_SIDE_PX / max(frame.width_px, frame.height_px))
        size = max(1, round(frame.width_px * scale)), max(1, round(frame.height_px * scale))
        pixels = images.decode_small(frame.data, *size)
        box = Box(*(round(edge * scale) for edge in box))
        for track in self._tracks:
            if (now := _search(track, pixels)) and _iou(now, box) >= _MIN_IOU:
                self._tracks = deque((t for t in self._tracks if t is not track), _MAX_TRACKS)
                object_id = track.id
                break
        else:
            object_id = next(self._ids)
        width, height = (
            max(_MIN_TEMPLATE_PX, round(_TEMPLATE_SCALE * side))
            for side in (box.x1 - box.x0, box.y1 - box.y0)
        )
        around = expand_box(box, (width, height), size)
        template = pixels[around.y0 : around.y1, around.x0 : around.x1].copy()
        self._tracks.appendleft(_Track(object_id, box, around, template))
        return object_id


def _search(track: _Track, pixels: NDArray[np.uint8]) -> Box | None:
    """The track's box on another reduced frame, or None if nothing there looks like it."""
    if np.greater(track.template.shape, pixels.shape).any():
        return None
    squared = cv2.matchTemplate(pixels, track.template, cv2.TM_SQDIFF)
    rms = np.sqrt(squared.clip(0) / track.template.size)
    rows, columns = np.indices(rms.shape)
    down, right = rows - track.template_box.y0, columns - track.template_box.x0
    best = (rms + _DIFFERENCE_PER_PX * np.hypot(down, right)).argmin()
    if rms.flat[best] > _MAX_RMS_DIFFERENCE:
        return None
    return Box(*np.add(track.box, (right.flat[best], down.flat[best]) * 2).tolist())


def _iou(one: Box, other: Box) -> float:
    """Each box counts as a pixel larger, so that two points can overlap."""
    return box_iou(*((box.x0, box.y0, box.x1 + 1, box.y1 + 1) for box in (one, other)))
