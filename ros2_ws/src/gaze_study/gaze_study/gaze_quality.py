"""How far gaze is from a target that is being looked at, and how much of a trial has none."""

import numpy as np
from numpy.typing import NDArray

from gaze_core import images
from gaze_core.camera import Camera, degrees_apart
from gaze_core.clock import to_ns
from gaze_core.files.jsonl import JsonObject
from gaze_core.records import Frame, GazeSample
from gaze_study.validation_target import find_target

CHECK_NS = to_ns(3.0)
_FRAME_GAP_NS, _NEAR_NS = to_ns(0.18), to_ns(0.05)
_LEAST_SIGHTINGS = 4
_LONGEST_SAMPLE_NS = to_ns(0.05)


class GazeCheck:
    """Each sighting of the target is paired with the gaze of its moment, so the head may move."""

    def __init__(self) -> None:
        self._sightings: list[tuple[int, tuple[float, float], Camera]] = []
        self._gaze: list[GazeSample] = []
        self._frames, self._looked_ns = 0, -_FRAME_GAP_NS

    def add_gaze(self, sample: GazeSample) -> None:
        if sample.in_frame:
            self._gaze.append(sample)

    def add_frame(self, frame: Frame, camera: Camera) -> None:
        if abs(frame.stamp_ns - self._looked_ns) >= _FRAME_GAP_NS:
            self._frames, self._looked_ns = self._frames + 1, frame.stamp_ns
            if place := find_target(images.decode(frame.data), camera):
                self._sightings.append((frame.stamp_ns, place, camera))

    def result(self) -> JsonObject:
        """Median errors, and the `shift` that would correct the gaze; or else a `fault`."""
        if len(self._sightings) < _LEAST_SIGHTINGS:
            seen = f"The camera saw the target in {len(self._sightings)} of {self._frames} frames."
            return {"fault": f"{seen} Have it larger or nearer, and only one in view."}
        pairs = [
            (place, np.median(near, 0))
            for stamp_ns, place, _ in self._sightings
            if (near := [(s.x, s.y) for s in self._gaze if abs(s.stamp_ns - stamp_ns) <= _NEAR_NS])
        ]
        if len(pairs) < _LEAST_SIGHTINGS:
            return {"fault": "There was too little gaze. Are the glasses on, and the eyes open?"}
        camera, (targets, gaze) = self._sightings[-1][2], np.array(pairs).swapaxes(0, 1)

        def error_deg(places: NDArray[np.float64]) -> float:
            apart_deg = degrees_apart(camera.rays(places), camera.rays(targets))
            return round(float(np.median(apart_deg)), 2)

        # Each half is corrected by the other's offset, or the figure would flatter.
        offsets, early = targets - gaze, np.arange(len(pairs))[:, None] < len(pairs) / 2
        first, second = (np.median(offsets[half[:, 0]], 0) for half in (early, ~early))
        return {
            "error_deg": error_deg(gaze),
            "corrected_error_deg": error_deg(gaze + np.where(early, second, first)),
            "shift": np.median(offsets, 0).round(5).tolist(),
            "sightings": len(pairs),
        }


class GazeLoss:
    """By time, so that samples that never came count, like blinks and gaze off the frame."""

    def __init__(self, start_ns: int) -> None:
        self._start_ns, self._covered_ns = start_ns, 0
        self._last_ns: int | None = None

    def add(self, sample: GazeSample) -> None:
        if sample.in_frame and self._last_ns is not None:
            self._covered_ns += min(max(0, sample.stamp_ns - self._last_ns), _LONGEST_SAMPLE_NS)
        self._last_ns = sample.stamp_ns

    def share(self, end_ns: int) -> float:
        return round(max(0.0, 1 - self._covered_ns / max(1, end_ns - self._start_ns)), 3)
