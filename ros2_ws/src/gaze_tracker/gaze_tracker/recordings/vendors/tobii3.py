"""A Tobii Pro Glasses 3 recording. Its gaze is timed from the start of its video."""

import json
from pathlib import Path

from gaze_core.clock import to_ns
from gaze_core.files.text import read_text
from gaze_core.records import GazeSample
from gaze_tracker.recordings.vendors.gzip_jsonl import zipped_lines
from gaze_tracker.recordings.video_recording import Clip, Footage, in_time, reading
from gaze_tracker.vendor_conversions import tobii3_camera, tobii3_gaze


def open_folder(folder: Path) -> Footage:
    camera = None
    if (path := folder / "recording.g3").exists():
        with reading(path):
            camera = tobii3_camera(json.loads(read_text(path))["scenecamera"]["camera-calibration"])
    return Footage(folder, [Clip(folder / "scenevideo.mp4", [0])], read_gaze(folder), camera)


def read_gaze(folder: Path) -> list[GazeSample]:
    with reading(path := folder / "gazedata.gz"):
        lines = (line for line in zipped_lines(path) if line["type"] == "gaze")
        return in_time(tobii3_gaze(to_ns(float(e["timestamp"])), e["data"]) for e in lines)
