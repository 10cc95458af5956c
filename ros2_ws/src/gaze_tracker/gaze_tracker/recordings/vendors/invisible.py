"""A native Pupil Invisible recording, in any number of parts. Pupil Labs has no reader for it."""

from pathlib import Path

import numpy as np

from gaze_core.records import GazeSample
from gaze_tracker.recordings.video_recording import Clip, Footage, parts, reading, without_video
from gaze_tracker.vendor_conversions import INVISIBLE_PX, gaze_at, pupil_camera


def open_folder(folder: Path) -> Footage:
    gaze, camera = read_gaze(folder), None
    timed = parts(folder, "PI world v1 ps*.time")
    if not timed:
        raise without_video(folder, gaze, "'PI world v1 ps1.mp4', with its .time file,")
    if (calibration := folder / "calibration.bin").exists():
        with reading(calibration):
            camera = pupil_camera(calibration.read_bytes(), INVISIBLE_PX)
    clips = [Clip(each.with_suffix(".mp4"), _stamps_ns(each)) for each in timed]
    return Footage(folder, clips, gaze, camera)


def read_gaze(folder: Path) -> list[GazeSample]:
    """Pupil Cloud's 200 Hz gaze if it is there, else the phone's own."""
    gaze = []
    for path in parts(folder, "gaze_200hz.raw") or parts(folder, "gaze ps*.raw"):
        stamps_ns = _stamps_ns(path.with_suffix(".time"))
        wearing = path.with_name(path.name.replace("gaze", "worn"))
        with reading(path), np.errstate(invalid="ignore"):
            places = np.fromfile(path, ("<f4", 2)) / INVISIBLE_PX
            worn = np.fromfile(wearing, "u1") if wearing.exists() else np.ones(len(places))
        rows = zip(stamps_ns, places.tolist(), worn, strict=False)
        gaze += [gaze_at(stamp_ns, x, y, bool(on)) for stamp_ns, (x, y), on in rows]
    return gaze


def _stamps_ns(path: Path) -> list[int]:
    with reading(path):
        return list(np.fromfile(path, "<i8").tolist())
