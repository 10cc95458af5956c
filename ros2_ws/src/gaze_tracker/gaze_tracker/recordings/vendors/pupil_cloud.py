"""Reads Pupil Cloud's "Timeseries Data + Scene Video" export of a Neon or Invisible recording."""

import json
from collections.abc import Iterator
from pathlib import Path

from gaze_core.camera import Camera
from gaze_core.errors import InputError
from gaze_core.files.text import read_text
from gaze_core.records import GazeSample
from gaze_tracker.recordings.tables import Row, read_table
from gaze_tracker.recordings.video_recording import (
    VideoPart,
    VideoRecording,
    missing_video_error,
    parsing,
    sorted_by_stamp,
)
from gaze_tracker.vendor_conversions import INVISIBLE_PX, NEON_PX, checked_gaze, opencv_camera

_TIME, _X, _Y = "timestamp_ns", "gaze_x_px", "gaze_y_px"


def open_folder(folder: Path) -> VideoRecording:
    gaze = read_gaze(folder)
    videos = [path for path in sorted(folder.glob("*.mp4")) if not path.name.startswith(".")]
    if not videos:
        raise missing_video_error(folder, gaze, "(the .mp4 of 'Timeseries Data + Scene Video')")
    if len(videos) > 1:
        raise InputError(f"{folder}: it holds {videos[0].name} and {videos[1].name}. Keep one.")
    stamps_ns = [_stamp_ns(row) for row in _rows(folder / "world_timestamps.csv", _TIME)]
    return VideoRecording(folder, [VideoPart(videos[0], stamps_ns)], gaze, _read_camera(folder))


def read_gaze(folder: Path) -> list[GazeSample]:
    """Read `gaze.csv`. Samples are invalid during blinks, and while the glasses are not worn."""
    width, height = _scene_size_px(folder)
    return sorted_by_stamp(
        checked_gaze(
            _stamp_ns(row),
            row.number(_X) / width,
            row.number(_Y) / height,
            row.number("worn") != 0 and not row.cells.get("blink_id", "").strip(),
        )
        for row in _rows(folder / "gaze.csv", _TIME, _X, _Y)
    )


def _rows(path: Path, *columns: str) -> Iterator[Row]:
    return read_table(path, set(columns).issubset, ", ".join(columns))[1]


def _stamp_ns(row: Row) -> int:
    text = row.cells.get(_TIME, "").strip()
    if not (text.isascii() and text.isdigit() and len(text) < 20):
        raise InputError(
            f"{row.where}: the timestamp is '{text[:40]}', not whole nanoseconds. "
            "A spreadsheet rounds them, so use the file as it was downloaded."
        )
    return int(text)


def _scene_size_px(folder: Path) -> tuple[int, int]:
    with parsing(path := folder / "info.json"):
        is_invisible = "glasses_serial_number" in json.loads(read_text(path))
    return INVISIBLE_PX if is_invisible else NEON_PX


def _read_camera(folder: Path) -> Camera | None:
    if not (path := folder / "scene_camera.json").exists():
        return None
    with parsing(path):
        calibration = json.loads(read_text(path))
        distortion = calibration.get("dist_coefs") or calibration["distortion_coefficients"]
        return opencv_camera(_scene_size_px(folder), calibration["camera_matrix"], distortion)
