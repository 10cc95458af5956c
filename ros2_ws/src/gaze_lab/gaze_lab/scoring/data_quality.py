"""How good a recording's data is, and how much of a question's gaze is off the thing meant."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from gaze_core.camera import Camera, camera_for
from gaze_core.clock import SECOND_NS
from gaze_core.records import GazeSample, Utterance
from gaze_core.scoring.ground_truth import AnnotatedRecording, TargetOutlines
from gaze_core.settings.geometry import CameraSettings

COURSE_BINS = 10
_TOLERANCE_DEG = 2.0
_SAMPLES_A_BIN = 4


def measure_data_quality(take: AnnotatedRecording, lens: CameraSettings) -> dict[str, object]:
    """`precision_deg` is the median step between samples, which saccades hardly move."""
    known = take.recording.camera
    camera, gaze = (
        camera_for(lens, known.width_px, known.height_px, known),
        list(take.recording.gaze()),
    )
    seen = [sample for sample in gaze if sample.in_frame]
    quality: dict[str, object] = {
        "frame_hz": _rate_hz([frame.stamp_ns for frame in take.recording.frames()]),
        "gaze_hz": _rate_hz([sample.stamp_ns for sample in gaze]),
        "gaze_lost": round(1 - len(seen) / len(gaze), 3) if gaze else 1.0,
    }
    if len(seen) > 1:
        steps = np.linalg.norm(np.diff(camera.rays([(s.x, s.y) for s in seen]), axis=0), axis=1)
        quality["precision_deg"] = round(float(np.degrees(np.median(steps))), 3)
        quality["longest_gap_s"] = round(np.diff([s.stamp_ns for s in seen]).max() / SECOND_NS, 3)
    quality["irrelevant"] = [
        irrelevant_gaze_profile(asked, truth.targets, seen, camera)
        for asked, truth in take.questions
        if truth.targets.objects
    ]
    return quality


def irrelevant_gaze_profile(
    asked: Utterance, targets: TargetOutlines, seen: Sequence[GazeSample], camera: Camera
) -> list[float | None]:
    """For each tenth of a question, the share of gaze over 2° outside every thing meant."""
    edges_ns = [
        asked.start_ns + (asked.end_ns - asked.start_ns) * i // COURSE_BINS
        for i in range(COURSE_BINS + 1)
    ]
    bounds = np.searchsorted([sample.stamp_ns for sample in seen], edges_ns)
    tolerance_px = camera.span_px(_TOLERANCE_DEG)

    def strays(sample: GazeSample) -> bool:
        place = sample.x * camera.width_px, sample.y * camera.height_px
        objects = targets.at(sample.stamp_ns, camera)
        outlines = (outline.astype(np.float32) for thing in objects for outline in thing)
        return all(cv2.pointPolygonTest(each, place, True) < -tolerance_px for each in outlines)

    course: list[float | None] = []
    for low, high in pairwise(bounds):
        samples = seen[low : high : max(1, (high - low) // _SAMPLES_A_BIN)]
        course.append(round(sum(map(strays, samples)) / len(samples), 2) if samples else None)
    return course


def _rate_hz(stamps_ns: list[int]) -> float | None:
    span_ns = stamps_ns[-1] - stamps_ns[0] if stamps_ns else 0
    return round((len(stamps_ns) - 1) * SECOND_NS / span_ns, 1) if span_ns else None
