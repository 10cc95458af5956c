"""How far a scene point drifts in half a second, left where it fell and carried by askgaze.

The truth is independent of the method: SIFT features matched directly between the two frames at
full size, where askgaze chains optical flow over the small frames between them.
"""

from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from benchmarks.result_files import parse_data_folder, print_table
from gaze_core import images
from gaze_core.camera import camera_for
from gaze_core.records import Frame
from gaze_core.settings.geometry import CameraSettings
from gaze_tracker.recordings.source import open_recording
from gaze_tracker.sync.head_motion import HeadMotion
from gaze_tracker.sync.synchronizer import FRAME_SLOT_NS

RECORDINGS = {
    "neon_native": {},
    "video_and_tsv": {"time_unit": "ms", "time_zero": "first_row", "gaze_origin": "top_left"},
}
SLOTS_APART = 5


def drifts_deg(folder: Path, every: int = 1) -> np.ndarray:
    """For each half second, its features' median drift: left alone, and carried."""
    recording = open_recording({"recording": str(folder), **RECORDINGS[folder.name]})
    slots: dict[int, Frame] = {}
    for frame in recording.frames():
        slots.setdefault(frame.stamp_ns // FRAME_SLOT_NS, frame)
    frames = list(slots.values())
    camera = camera_for(CameraSettings(), frames[0].width_px, frames[0].height_px, recording.camera)
    drifts = []
    for start in range(0, len(frames) - SLOTS_APART, every):
        span = frames[start : start + SLOTS_APART + 1]
        before, after = (camera.rays(places) for places in _matched(span[0], span[-1]))
        carried = HeadMotion(span, camera).to_camera(before, span[-1].stamp_ns)
        drifts.append(
            [np.median(np.linalg.norm(rays - after, axis=1)) for rays in (before, carried)]
        )
    return np.degrees(drifts)


@lru_cache(2 * SLOTS_APART + 2)
def _features(frame: Frame) -> tuple:
    return cv2.SIFT_create(1500).detectAndCompute(images.decode(frame.data), None)


def _matched(one: Frame, other: Frame) -> np.ndarray:
    (first, described), (second, candidates) = _features(one), _features(other)
    pairs = [
        (first[best.queryIdx].pt, second[best.trainIdx].pt)
        for best, next_best in cv2.BFMatcher().knnMatch(described, candidates, k=2)
        if best.distance < 0.7 * next_best.distance
    ]
    return np.swapaxes(pairs, 0, 1) / (one.width_px, one.height_px)


def main() -> None:
    root, table = parse_data_folder(__doc__), []
    for name in RECORDINGS:
        drifts = drifts_deg(root / name)
        (left, carried), worst = np.median(drifts, axis=0), drifts.max(axis=0)
        cells = [f"{a:.2f}° / {b:.2f}°" for a, b in zip((left, carried), worst, strict=True)]
        table.append([name, len(drifts), *cells, f"{left / carried:.1f}×"])
    print_table(["Recording", "Spans", "Left, median / worst", "Carried", "Less by"], table)


if __name__ == "__main__":
    main()
