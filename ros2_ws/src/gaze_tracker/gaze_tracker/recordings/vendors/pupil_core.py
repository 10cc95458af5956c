"""A Pupil Core recording as Pupil Capture saves it, or Pupil Player's export of one."""

from dataclasses import replace
from pathlib import Path

import msgpack
import numpy as np

from gaze_core.camera import Camera
from gaze_core.clock import to_ns
from gaze_core.records import GazeSample
from gaze_tracker.recordings.tables import read_table
from gaze_tracker.recordings.video_recording import (
    Clip,
    Footage,
    in_time,
    parts,
    reading,
    without_video,
)
from gaze_tracker.vendor_conversions import core_datum, core_gaze, opencv_camera

_EXPORTED = ("gaze_timestamp", "norm_pos_x", "norm_pos_y", "confidence")


def open_folder(folder: Path) -> Footage:
    """Times count from the first frame, since Pupil's clock has no zero and may be negative."""
    gaze, above = read_gaze(folder), folder.resolve().parent
    if above.name == "exports" and (above.parent / "world.mp4").exists():
        folder = above.parent  # An export's own video has the gaze drawn on it.
    timed = parts(folder, "world_timestamps.npy") + parts(folder, "world_[0-9]*_timestamps.npy")
    if not timed:
        raise without_video(folder, gaze, "'world.mp4', with 'world_timestamps.npy',")
    videos = {}
    for path in timed:
        with reading(path):
            stamps_ns = [to_ns(each) for each in np.load(path).tolist()]
        videos[path.with_name(path.name.replace("_timestamps.npy", ".mp4"))] = stamps_ns
    zero_ns = min((stamps[0] for stamps in videos.values() if stamps), default=0)
    clips = [Clip(video, [ns - zero_ns for ns in stamps]) for video, stamps in videos.items()]
    gaze = [replace(each, stamp_ns=each.stamp_ns - zero_ns) for each in gaze]
    footage = Footage(folder, clips, gaze, None)
    footage.camera = _calibrated(folder / "world.intrinsics", footage.camera)
    return footage


def read_gaze(folder: Path) -> list[GazeSample]:
    if (path := folder / "gaze.pldata").exists():
        with reading(path), path.open("rb") as file:
            return in_time(core_datum(packed) for _, packed in msgpack.Unpacker(file))
    with reading(path := folder / "gaze_positions.csv"):
        _, rows = read_table(path, set(_EXPORTED).issubset, ", ".join(_EXPORTED))
        numbers = (map(row.number, _EXPORTED) for row in rows)
        return in_time(core_gaze(to_ns(time_s), x, y, sure) for time_s, x, y, sure in numbers)


def _calibrated(path: Path, camera: Camera) -> Camera:
    if not path.exists():
        return camera
    size = camera.width_px, camera.height_px
    with reading(path):
        if not (lens := msgpack.unpackb(path.read_bytes()).get(str(size))):
            return camera
        fisheye = lens["cam_type"] == "fisheye"
        return opencv_camera(size, lens["camera_matrix"], lens["dist_coefs"], fisheye)
