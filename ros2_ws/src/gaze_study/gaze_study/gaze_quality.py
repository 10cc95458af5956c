"""Gaze data quality: accuracy against a validation target, and data loss during a trial."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gaze_core import images
from gaze_core.camera import Camera, degrees_apart
from gaze_core.clock import to_ns
from gaze_core.files.jsonl import JsonObject
from gaze_core.records import Frame, GazeSample
from gaze_study.validation_target import find_target

_VALIDATION_DURATION_NS = to_ns(3.0)
_MIN_FRAME_INTERVAL_NS = to_ns(0.18)
_MAX_PAIRING_GAP_NS = to_ns(0.05)
_MIN_DETECTIONS = 4
_MAX_SAMPLE_DURATION_NS = to_ns(0.05)


class _TargetDetection(NamedTuple):
    stamp_ns: int
    point: tuple[float, float]
    camera: Camera


class GazeValidation:
    """Measures accuracy while the participant fixates the target, until `end_ns`.

    The console calls this a gaze check. Each detection of the target is paired with the gaze at
    the same moment, so the head may move.
    """

    def __init__(self, start_ns: int) -> None:
        self.end_ns = start_ns + _VALIDATION_DURATION_NS
        self._detections: list[_TargetDetection] = []
        self._gaze: list[GazeSample] = []
        self._frames_searched = 0
        self._last_searched_ns = -_MIN_FRAME_INTERVAL_NS

    def add_gaze(self, sample: GazeSample) -> None:
        if sample.in_frame:
            self._gaze.append(sample)

    def add_frame(self, frame: Frame, camera: Camera) -> None:
        """Search a frame for the target. To limit CPU time, about five a second are searched."""
        if abs(frame.stamp_ns - self._last_searched_ns) < _MIN_FRAME_INTERVAL_NS:
            return
        self._frames_searched += 1
        self._last_searched_ns = frame.stamp_ns
        if point := find_target(images.decode(frame.data), camera):
            self._detections.append(_TargetDetection(frame.stamp_ns, point, camera))

    def result(self) -> JsonObject:
        """Return the fields of the journal's `check_measured` event.

        `error_deg` is the median angle between gaze and target. `shift` is the calibration offset
        to add to gaze, in fractions of the image, and `corrected_error_deg` is the error that
        would then remain. With too little data there is only `fault`, a message for the user.
        """
        if len(self._detections) < _MIN_DETECTIONS:
            return {
                "fault": f"The camera saw the target in {len(self._detections)} of "
                f"{self._frames_searched} frames. Make it larger or bring it nearer, and keep only "
                "one target in view."
            }
        pairs = [
            (detection.point, np.median(gaze_points, 0))
            for detection in self._detections
            if (gaze_points := self._gaze_near(detection.stamp_ns))
        ]
        if len(pairs) < _MIN_DETECTIONS:
            return {"fault": "There was too little gaze. Are the glasses on, and the eyes open?"}
        camera = self._detections[-1].camera
        targets, gaze = np.array(pairs).swapaxes(0, 1)

        def median_error_deg(points: NDArray[np.float64]) -> float:
            errors_deg = degrees_apart(camera.rays(points), camera.rays(targets))
            return round(float(np.median(errors_deg)), 2)

        # Cross-validation: an offset tested on the data it was fitted to understates the error.
        offsets = targets - gaze
        in_first_half = np.arange(len(pairs)) < len(pairs) / 2
        held_out_offsets = np.where(
            in_first_half[:, None],
            np.median(offsets[~in_first_half], 0),
            np.median(offsets[in_first_half], 0),
        )
        return {
            "error_deg": median_error_deg(gaze),
            "corrected_error_deg": median_error_deg(gaze + held_out_offsets),
            "shift": np.median(offsets, 0).round(5).tolist(),
            "sightings": len(pairs),
        }

    def _gaze_near(self, stamp_ns: int) -> list[tuple[float, float]]:
        return [
            (sample.x, sample.y)
            for sample in self._gaze
            if abs(sample.stamp_ns - stamp_ns) <= _MAX_PAIRING_GAP_NS
        ]


class GazeLoss:
    """Measures data loss by time, so missing samples count as well as blinks and off-frame gaze."""

    def __init__(self, start_ns: int) -> None:
        self._start_ns = start_ns
        self._tracked_ns = 0
        self._previous_ns: int | None = None

    def add(self, sample: GazeSample) -> None:
        if sample.in_frame and self._previous_ns is not None:
            interval_ns = max(0, sample.stamp_ns - self._previous_ns)
            self._tracked_ns += min(interval_ns, _MAX_SAMPLE_DURATION_NS)
        self._previous_ns = sample.stamp_ns

    def fraction(self, end_ns: int) -> float:
        """Return the fraction of the time from the start to `end_ns` with no gaze in the frame."""
        return round(max(0.0, 1 - self._tracked_ns / max(1, end_ns - self._start_ns)), 3)
