"""Eye-tracking data quality, and the share of gaze that falls off the target during a question."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from gaze_core.camera import Camera, camera_for
from gaze_core.clock import SECOND_NS
from gaze_core.records import GazeSample, Utterance
from gaze_core.scoring.ground_truth import AnnotatedRecording, TargetOutlines
from gaze_core.settings.geometry import CameraSettings

PROFILE_BINS = 10
_TOLERANCE_DEG = 2.0
_SAMPLES_PER_BIN = 4


def measure_data_quality(
    annotated: AnnotatedRecording, settings: CameraSettings
) -> dict[str, object]:
    """Measure a recording's sampling rates, data loss, precision and irrelevant gaze.

    `precision_deg` is the median sample-to-sample distance, which is robust to saccades. It and
    `longest_gap_s` are absent if fewer than two samples are in the frame. `irrelevant` holds one
    `irrelevant_gaze_profile` for each question that has target outlines.
    """
    calibration = annotated.recording.camera
    camera = camera_for(settings, calibration.width_px, calibration.height_px, calibration)
    gaze = list(annotated.recording.gaze())
    in_frame = [sample for sample in gaze if sample.in_frame]
    quality: dict[str, object] = {
        "frame_hz": _rate_hz([frame.stamp_ns for frame in annotated.recording.frames()]),
        "gaze_hz": _rate_hz([sample.stamp_ns for sample in gaze]),
        "gaze_lost": round(1 - len(in_frame) / len(gaze), 3) if gaze else 1.0,
    }
    if len(in_frame) > 1:
        steps = np.linalg.norm(np.diff(camera.rays([(s.x, s.y) for s in in_frame]), axis=0), axis=1)
        quality["precision_deg"] = round(float(np.degrees(np.median(steps))), 3)
        quality["longest_gap_s"] = round(
            np.diff([s.stamp_ns for s in in_frame]).max() / SECOND_NS, 3
        )
    quality["irrelevant"] = [
        irrelevant_gaze_profile(question, truth.targets, in_frame, camera)
        for question, truth in annotated.questions
        if truth.targets.objects
    ]
    return quality


def irrelevant_gaze_profile(
    question: Utterance, targets: TargetOutlines, in_frame: Sequence[GazeSample], camera: Camera
) -> list[float | None]:
    """For each tenth of a question, return the share of gaze more than 2° outside every target.

    `in_frame` holds the valid samples in time order. A tenth without samples gives None.
    """
    edges_ns = [
        question.start_ns + (question.end_ns - question.start_ns) * i // PROFILE_BINS
        for i in range(PROFILE_BINS + 1)
    ]
    bounds = np.searchsorted([sample.stamp_ns for sample in in_frame], edges_ns)
    tolerance_px = camera.span_px(_TOLERANCE_DEG)

    def is_off_target(sample: GazeSample) -> bool:
        point_px = sample.x * camera.width_px, sample.y * camera.height_px
        objects = targets.at(sample.stamp_ns, camera)
        outlines = (outline.astype(np.float32) for polygons in objects for outline in polygons)
        return all(
            cv2.pointPolygonTest(outline, point_px, True) < -tolerance_px for outline in outlines
        )

    profile: list[float | None] = []
    for low, high in pairwise(bounds):
        samples = in_frame[low : high : max(1, (high - low) // _SAMPLES_PER_BIN)]
        profile.append(
            round(sum(map(is_off_target, samples)) / len(samples), 2) if samples else None
        )
    return profile


def _rate_hz(stamps_ns: list[int]) -> float | None:
    span_ns = stamps_ns[-1] - stamps_ns[0] if stamps_ns else 0
    return round((len(stamps_ns) - 1) * SECOND_NS / span_ns, 1) if span_ns else None
