"""Reads a Tobii Pro Glasses 2 recording of one or more segments, or a project of one recording."""

from pathlib import Path

from gaze_core.errors import InputError
from gaze_core.records import GazeSample
from gaze_tracker.recordings.file_parts import numbered_parts
from gaze_tracker.recordings.vendors.gzip_jsonl import read_gzip_jsonl
from gaze_tracker.recordings.video_recording import (
    VideoPart,
    VideoRecording,
    parsing,
    sorted_by_stamp,
)
from gaze_tracker.vendor_conversions import checked_gaze

_DATA_GLOB = "segments/*/livedata.json.gz"


def open_folder(folder: Path) -> VideoRecording:
    data_files = numbered_parts(folder, _DATA_GLOB) or numbered_parts(
        folder, f"recordings/*/{_DATA_GLOB}"
    )
    if len(recordings := sorted({path.parents[2] for path in data_files})) > 1:
        raise InputError(
            f"{folder}: the project has {len(recordings)} recordings. Name one, "
            f"such as {recordings[0]}."
        )
    video_parts, gaze = [], []
    for path in data_files:
        video_start_ns, samples = read_segment(path)
        video_parts.append(VideoPart(path.with_name("fullstream.mp4"), [video_start_ns]))
        gaze += samples
    return VideoRecording(folder, video_parts, sorted_by_stamp(gaze), None)


def read_segment(path: Path) -> tuple[int, list[GazeSample]]:
    """Read a segment's `livedata.json.gz`: the stamp at which its video starts, and its gaze.

    `ts` is device time and `vts` video time, both in µs. `gp` is gaze, and `s` is 0 when valid.
    """
    starts_us, gaze = [], []
    with parsing(path):
        for line in read_gzip_jsonl(path):
            if "vts" in line and line["s"] == 0:
                starts_us.append(int(line["ts"]) - int(line["vts"]))
            elif "gp" in line:
                x, y = line["gp"]
                gaze.append(checked_gaze(int(line["ts"]) * 1000, x, y, line["s"] == 0))
    if not starts_us:
        raise InputError(f"{path}: it has no 'vts' line to time its video by.")
    return starts_us[0] * 1000, gaze
