"""How far a scene point drifts in half a second, without and with head-motion compensation.

The ground truth is independent of the method. It matches SIFT features directly between the two
full-size frames, whereas askgaze chains optical flow over the downscaled frames between them.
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
    """The median feature drift in each half second, as spans × (uncompensated, compensated)."""
    recording = open_recording({"recording": str(folder), **RECORDINGS[folder.name]})
    slots: dict[int, Frame] = {}
    for frame in recording.frames():
        slots.setdefault(frame.stamp_ns // FRAME_SLOT_NS, frame)
    frames = list(slots.values())
    camera = camera_for(CameraSettings(), frames[0].width_px, frames[0].height_px, recording.camera)
    drifts = []
    for start in range(0, len(frames) - SLOTS_APART, every):
        span = frames[start : start + SLOTS_APART + 1]
        before, after = (camera.rays(points) for points in _match_features(span[0], span[-1]))
        compensated = HeadMotion(span, camera).to_camera(before, span[-1].stamp_ns)
        drifts.append(
            [np.median(np.linalg.norm(rays - after, axis=1)) for rays in (before, compensated)]
        )
    return np.degrees(drifts)


@lru_cache(2 * SLOTS_APART + 2)
def _sift_features(frame: Frame) -> tuple:
    return cv2.SIFT_create(1500).detectAndCompute(images.decode(frame.data), None)


def _match_features(one: Frame, other: Frame) -> np.ndarray:
    """Points that pass Lowe's ratio test, as 2 frames × matches × (x, y) in fractions."""
    (first, descriptors), (second, candidates) = _sift_features(one), _sift_features(other)
    pairs = [
        (first[best.queryIdx].pt, second[best.trainIdx].pt)
        for best, next_best in cv2.BFMatcher().knnMatch(descriptors, candidates, k=2)
        if best.distance < 0.7 * next_best.distance
    ]
    return np.swapaxes(pairs, 0, 1) / (one.width_px, one.height_px)


def main() -> None:
    root, table = parse_data_folder(__doc__), []
    for name in RECORDINGS:
        drifts = drifts_deg(root / name)
        (uncompensated, compensated), worst = np.median(drifts, axis=0), drifts.max(axis=0)
        cells = [
            f"{a:.2f}° / {b:.2f}°" for a, b in zip((uncompensated, compensated), worst, strict=True)
        ]
        table.append([name, len(drifts), *cells, f"{uncompensated / compensated:.1f}×"])
    print_table(["Recording", "Spans", "Drift, median / worst", "Compensated", "Reduction"], table)


if __name__ == "__main__":
    main()
