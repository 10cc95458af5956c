"""Pupil Cloud's "Timeseries Data + Scene Video" export of a Neon or Invisible recording."""

import json
from collections.abc import Iterator
from pathlib import Path

from gaze_core.camera import Camera
from gaze_core.errors import InputError
from gaze_core.files.text import read_text
from gaze_core.records import GazeSample
from gaze_tracker.recordings.tables import Row, read_table
from gaze_tracker.recordings.video_recording import Clip, Footage, in_time, reading, without_video
from gaze_tracker.vendor_conversions import INVISIBLE_PX, NEON_PX, gaze_at, opencv_camera

_TIME, _X, _Y = "timestamp_ns", "gaze_x_px", "gaze_y_px"


def open_folder(folder: Path) -> Footage:
    gaze = read_gaze(folder)
    videos = [path for path in sorted(folder.glob("*.mp4")) if not path.name.startswith(".")]
    if not videos:
        raise without_video(folder, gaze, "(the .mp4 of 'Timeseries Data + Scene Video')")
    if len(videos) > 1:
        raise InputError(f"{folder}: it holds {videos[0].name} and {videos[1].name}. Keep one.")
    stamps_ns = [_stamp_ns(row) for row in _rows(folder / "world_timestamps.csv", _TIME)]
    return Footage(folder, [Clip(videos[0], stamps_ns)], gaze, _camera(folder))


def read_gaze(folder: Path) -> list[GazeSample]:
    """It is invalid in a blink, and while the glasses are off."""
    width, height = _size_px(folder)
    return in_time(
        gaze_at(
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


def _size_px(folder: Path) -> tuple[int, int]:
    with reading(path := folder / "info.json"):
        is_invisible = "glasses_serial_number" in json.loads(read_text(path))
    return INVISIBLE_PX if is_invisible else NEON_PX


def _camera(folder: Path) -> Camera | None:
    if not (path := folder / "scene_camera.json").exists():
        return None
    with reading(path):
        lens = json.loads(read_text(path))
        distortion = lens.get("dist_coefs") or lens["distortion_coefficients"]
        return opencv_camera(_size_px(folder), lens["camera_matrix"], distortion)
