"""Reads a native Pupil Invisible recording, for which Pupil Labs publishes no reader."""

from pathlib import Path

import numpy as np

from gaze_core.records import GazeSample
from gaze_tracker.recordings.file_parts import numbered_parts
from gaze_tracker.recordings.vendors.companion_files import (
    note_missing_data,
    read_stamps_ns,
    video_parts,
)
from gaze_tracker.recordings.video_recording import VideoRecording, missing_video_error, parsing
from gaze_tracker.vendor_conversions import INVISIBLE_PX, checked_gaze, pupil_camera

_VIDEO_STEMS = ("PI world v1 ps*", "world", "world_[0-9][0-9][0-9]")
"""Pupil Player renames the videos of a recording that it opens."""


def open_folder(folder: Path) -> VideoRecording:
    gaze, camera = read_gaze(folder), None
    if not (parts := video_parts(folder, *_VIDEO_STEMS)):
        raise missing_video_error(folder, gaze, "'PI world v1 ps1.mp4', with its .time file,")
    if (calibration := folder / "calibration.bin").exists():
        with parsing(calibration):
            camera = pupil_camera(calibration.read_bytes(), INVISIBLE_PX)
    recording = VideoRecording(folder, parts, gaze, camera)
    note_missing_data(folder, parts, recording.findings)
    return recording


def read_gaze(folder: Path) -> list[GazeSample]:
    """Read Pupil Cloud's 200 Hz gaze if it is present, or else the phone's real-time gaze."""
    gaze = []
    for path in numbered_parts(folder, "gaze_200hz.raw") or numbered_parts(folder, "gaze ps*.raw"):
        stamps_ns = read_stamps_ns(path.with_suffix(".time"))
        worn_file = path.with_name(path.name.replace("gaze", "worn"))
        with parsing(path), np.errstate(invalid="ignore"):
            points = np.fromfile(path, ("<f4", 2)) / INVISIBLE_PX
            worn = np.fromfile(worn_file, "u1") if worn_file.exists() else np.ones(len(points))
        rows = zip(stamps_ns, points.tolist(), worn, strict=False)
        gaze += [checked_gaze(stamp_ns, x, y, bool(is_worn)) for stamp_ns, (x, y), is_worn in rows]
    return gaze
