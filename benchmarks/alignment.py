"""How far apart gaze and frames are stamped, from each simulated headset to a recorded bag.

    python -m benchmarks.alignment

The headset's clock is 37.5 s wrong and gains 0.05%, which is 43 times a Neon's second a day.
"""

import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.live_graph import LiveGraph
from benchmarks.result_files import ResultFile, print_table
from gaze_core import images
from gaze_core.clock import to_s
from gaze_core.records import Frame, GazeSample
from gaze_sim.headsets.neon import NeonSimulator
from gaze_sim.headsets.pupil_core import PupilCoreSimulator
from gaze_sim.headsets.scenes import SweepScene
from gaze_sim.headsets.tobii3 import Tobii3Simulator
from gaze_sim.headsets.webcam import WebcamSimulator
from gaze_tracker.recordings.bag_reader import BagRecording

HEADSETS = {
    "neon": NeonSimulator,
    "core": PupilCoreSimulator,
    "tobii3": Tobii3Simulator,
    "webcam": WebcamSimulator,
}
_DRIFT, _SECONDS = 0.0005, 45


def errors_ms(
    start_ns: int, frames: Sequence[Frame], gaze: Sequence[GazeSample]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """For each frame of a sweep: its stamp from the truth, and from that of the gaze beside it."""
    sweep = SweepScene()

    def late_ms(stamp_ns: int, x: float) -> float:
        return 1000 * sweep.error_s(to_s(stamp_ns - start_ns), x)

    gaze = sorted((each for each in gaze if each.valid), key=lambda each: each.stamp_ns)
    frames = [each for each in frames if gaze[0].stamp_ns < each.stamp_ns < gaze[-1].stamp_ns]
    beside = np.searchsorted([each.stamp_ns for each in gaze], [each.stamp_ns for each in frames])
    of_frames = np.array(
        [late_ms(f.stamp_ns, sweep.bar_position(images.decode(f.data))) for f in frames]
    )
    of_gaze = [late_ms(gaze[at].stamp_ns, gaze[at].x) for at in beside]
    return np.abs(of_frames), np.abs(of_frames - of_gaze)


def measure(headset: str, folder: Path) -> dict[str, float]:
    with HEADSETS[headset](SweepScene(), drift=_DRIFT) as device:
        settings = {"rig": headset, "microphone": "off", "record": folder / "bag"}
        with LiveGraph(folder, **settings, **device.settings) as graph:
            start_ns = time.time_ns()
            time.sleep(_SECONDS / 2)
            graph.type("What is this?")
            time.sleep(_SECONDS / 2)
    bag = BagRecording(folder / "bag")
    frames = [each for each in bag.frames() if each.stamp_ns > start_ns]
    from_truth, from_gaze = errors_ms(device.start_ns, frames, list(bag.gaze()))
    return {
        "frames": len(from_gaze),
        "answered": sum(each.status == "answered" for each in bag.answers()),
        "from_gaze_median_ms": round(np.median(from_gaze), 1),
        "from_gaze_99_ms": round(np.percentile(from_gaze, 99), 1),
        "from_gaze_worst_ms": round(from_gaze.max(), 1),
        "from_truth_99_ms": round(np.percentile(from_truth, 99), 1),
    }


def main() -> None:
    rows = ResultFile("alignment")
    for headset in HEADSETS:
        if not rows.where(headset=headset):
            with tempfile.TemporaryDirectory() as folder:
                rows.add(headset=headset, **measure(headset, Path(folder)))
    print_table([*rows.where()[0]], [[*row.values()] for row in rows.where()])


if __name__ == "__main__":
    main()
