"""A Tobii Pro Glasses 2 recording, in any number of segments; or a project that holds only one."""

from pathlib import Path

from gaze_core.errors import InputError
from gaze_core.records import GazeSample
from gaze_tracker.recordings.vendors.gzip_jsonl import zipped_lines
from gaze_tracker.recordings.video_recording import Clip, Footage, in_time, parts, reading
from gaze_tracker.vendor_conversions import gaze_at

_DATA = "segments/*/livedata.json.gz"


def open_folder(folder: Path) -> Footage:
    found = parts(folder, _DATA) or parts(folder, f"recordings/*/{_DATA}")
    if len(recordings := sorted({path.parents[2] for path in found})) > 1:
        raise InputError(
            f"{folder}: the project has {len(recordings)} recordings. Name one, "
            f"such as {recordings[0]}."
        )
    clips, gaze = [], []
    for path in found:
        video_start_ns, samples = read_segment(path)
        clips.append(Clip(path.with_name("fullstream.mp4"), [video_start_ns]))
        gaze += samples
    return Footage(folder, clips, in_time(gaze), None)


def read_segment(path: Path) -> tuple[int, list[GazeSample]]:
    """The stamp of its video's start, and its gaze. `ts` and the video's `vts` are in µs."""
    starts_us, gaze = [], []
    with reading(path):
        for line in zipped_lines(path):
            if "vts" in line and line["s"] == 0:
                starts_us.append(int(line["ts"]) - int(line["vts"]))
            elif "gp" in line:
                x, y = line["gp"]
                gaze.append(gaze_at(int(line["ts"]) * 1000, x, y, line["s"] == 0))
    if not starts_us:
        raise InputError(f"{path}: it has no 'vts' line to time its video by.")
    return starts_us[0] * 1000, gaze
