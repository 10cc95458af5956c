"""How soon a replay begins to play, for a recording of 4 minutes and one of 40.

    python -m benchmarks.start_up

Each is 320×240 at 30 Hz with gaze at 200 Hz, as a video with a table and as a bag.
"""

import subprocess
import sys
import tempfile
import time
import uuid
from itertools import repeat
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.result_files import ResultFile, print_table
from gaze_tracker.recordings.media_writers import write_gaze_table, write_video

_MINUTES, _FORMS, _RUNS = (4, 40), ("files", "bag"), 3
_ASKGAZE = (sys.executable, "-m", "askgaze")


def write_recording(folder: Path, minutes: int) -> None:
    (files := folder / "files").mkdir(parents=True)
    write_video(
        files / "scene.mp4", repeat(np.full((240, 320, 3), 99, np.uint8), minutes * 1800), 30
    )
    times_s = np.arange(minutes * 60 * 200) / 200
    points_px = np.random.default_rng(0).normal((160, 120), 5, (len(times_s), 2))
    write_gaze_table(files / "gaze.csv", times_s, points_px)
    (files / "questions.csv").write_text("start_s,end_s,text\n1,2,What is this?\n")
    subprocess.run([*_ASKGAZE, "convert", files, "--out", folder / "bag"], check=True)


def time_to_play_s(recording: Path, out: Path) -> float:
    """From the start of the command until it says that it is playing."""
    flags = "--out", str(out), "--namespace", f"bench_{uuid.uuid4().hex}"
    started_s = time.monotonic()
    command = [*_ASKGAZE, "replay", str(recording), *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as replay:
        if not any("Playing." in line for line in replay.stderr or ()):
            raise RuntimeError(f"{recording} did not play.")
        elapsed_s = time.monotonic() - started_s
        replay.terminate()
    return elapsed_s


def main() -> None:
    results = ResultFile("start_up")
    with tempfile.TemporaryDirectory() as name:
        for minutes in _MINUTES:
            write_recording(Path(name, str(minutes)), minutes)
        for run in range(_RUNS):
            for form in _FORMS:
                if not results.where(run=run, form=form):
                    times_s = [
                        round(time_to_play_s(Path(name, str(m), form), Path(name, "out")), 1)
                        for m in _MINUTES
                    ]
                    results.add(run=run, form=form, short_s=times_s[0], long_s=times_s[1])
    rows: list[list[object]] = []
    for form in _FORMS:
        short_s, long_s = (
            median(row[key] for row in results.where(form=form)) for key in ("short_s", "long_s")
        )
        rows.append([form, short_s, long_s, f"{long_s / short_s:.2f}×"])
    print_table(["Recording", "4 minutes, s", "40 minutes, s", "Ratio"], rows)


if __name__ == "__main__":
    main()
