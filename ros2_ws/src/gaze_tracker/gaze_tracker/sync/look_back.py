"""Finds the thing that the wearer was looking at before, for "what did I just look at?"."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gaze_core.camera import Camera, degrees_apart
from gaze_core.clock import to_ns
from gaze_core.dwell import DWELL_DEG
from gaze_core.records import Frame, GazeSample, Utterance
from gaze_tracker.sync.head_motion import Rays, rotation_between
from gaze_tracker.sync.scene_change import is_same_scene

_MIN_DWELL_NS = to_ns(0.5)
_MAX_GLANCE_NS = to_ns(0.45)
"""A dwell lasts through a glance elsewhere of up to this long."""
_MAX_SAMPLE_DELAY_NS = to_ns(0.1)


class _GazeAtFrame(NamedTuple):
    """`ray` is in the newest frame's axes. `scene` counts the cuts since this frame."""

    stamp_ns: int
    ray: Rays
    scene: int

    def is_near(self, other: "_GazeAtFrame") -> bool:
        return self.scene == other.scene and bool(degrees_apart(self.ray, other.ray) <= DWELL_DEG)


def previous_dwell_ns(
    frames: Sequence[Frame], gaze: Sequence[GazeSample], utterance: Utterance, camera: Camera
) -> tuple[int, int] | None:
    """The start and end of the last dwell on something other than what is looked at now.

    `frames` and `gaze` are sorted, and end with the utterance. They are read backwards, only as
    far as needed.
    """
    present: list[_GazeAtFrame] = []
    dwells: list[list[_GazeAtFrame]] = []
    for look in _gaze_backwards(frames, gaze, camera):
        if look.stamp_ns >= utterance.start_ns:
            present.append(look)
            continue
        ended = [each for each in dwells if each[-1].stamp_ns - look.stamp_ns > _MAX_GLANCE_NS]
        if found := _long_enough(ended):
            return found
        dwells = [each for each in dwells if not any(each is other for other in ended)]
        if 2 * sum(map(look.is_near, present)) >= len(present) > 0:
            continue
        if dwell := next((each for each in dwells if look.is_near(each[len(each) // 2])), None):
            dwell.append(look)
        else:
            dwells.append([look])
    return _long_enough(dwells)


def _long_enough(dwells: Sequence[Sequence[_GazeAtFrame]]) -> tuple[int, int] | None:
    spans_ns = ((dwell[-1].stamp_ns, dwell[0].stamp_ns) for dwell in dwells)
    return next(((start, end) for start, end in spans_ns if end - start >= _MIN_DWELL_NS), None)


def _gaze_backwards(
    frames: Sequence[Frame], gaze: Sequence[GazeSample], camera: Camera
) -> Iterator[_GazeAtFrame]:
    valid = [sample for sample in gaze if sample.in_frame]
    stamps_ns, pose, scene, later = [sample.stamp_ns for sample in valid], np.eye(3), 0, None
    for frame in reversed(frames):
        if later:
            pose = pose @ rotation_between(frame, later, camera).T
            scene += not is_same_scene(frame, later, camera)
        later, index = frame, bisect_left(stamps_ns, frame.stamp_ns)
        if index < len(valid) and stamps_ns[index] - frame.stamp_ns <= _MAX_SAMPLE_DELAY_NS:
            (ray,) = camera.rays([(valid[index].x, valid[index].y)])
            yield _GazeAtFrame(frame.stamp_ns, pose @ ray, scene)
