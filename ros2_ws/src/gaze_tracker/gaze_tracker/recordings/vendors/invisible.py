"""Reads a native Pupil Invisible recording, for which Pupil Labs publishes no reader."""

from pathlib import Path

import numpy as np

from gaze_core.records import GazeSample
from gaze_tracker.recordings.file_parts import numbered_parts
from gaze_tracker.recordings.video_recording import (
    VideoPart,
    VideoRecording,
    missing_video_error,
    parsing,
)
from gaze_tracker.vendor_conversions import INVISIBLE_PX, checked_gaze, pupil_camera


def open_folder(folder: Path) -> VideoRecording:
    gaze, camera = read_gaze(folder), None
    time_files = numbered_parts(folder, "PI world v1 ps*.time")
    if not time_files:
        raise missing_video_error(folder, gaze, "'PI world v1 ps1.mp4', with its .time file,")
    if (calibration := folder / "calibration.bin").exists():
        with parsing(calibration):
            camera = pupil_camera(calibration.read_bytes(), INVISIBLE_PX)
    video_parts = [
        VideoPart(path.with_suffix(".mp4"), _read_stamps_ns(path)) for path in time_files
    ]
    return VideoRecording(folder, video_parts, gaze, camera)


def read_gaze(folder: Path) -> list[GazeSample]:
    """Read Pupil Cloud's 200 Hz gaze if it is present, or else the phone's real-time gaze."""
    gaze = []
    for path in numbered_parts(folder, "gaze_200hz.raw") or numbered_parts(folder, "gaze ps*.raw"):
        stamps_ns = _read_stamps_ns(path.with_suffix(".time"))
        worn_file = path.with_name(path.name.replace("gaze", "worn"))
        with parsing(path), np.errstate(invalid="ignore"):
            points = np.fromfile(path, ("<f4", 2)) / INVISIBLE_PX
            worn = np.fromfile(worn_file, "u1") if worn_file.exists() else np.ones(len(points))
        rows = zip(stamps_ns, points.tolist(), worn, strict=False)
        gaze += [checked_gaze(stamp_ns, x, y, bool(is_worn)) for stamp_ns, (x, y), is_worn in rows]
    return gaze


def _read_stamps_ns(path: Path) -> list[int]:
    with parsing(path):
        return list(np.fromfile(path, "<i8").tolist())
