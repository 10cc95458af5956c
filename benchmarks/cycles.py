"""Starts and stops a live graph fifty times, and counts the processes and shared memory left.

    python -m benchmarks.cycles

Run no other ROS graph beside it. Every other stop comes just after a node was killed. The two
nodes that load models are slow to start, so only every ninth cycle has them.
"""

import random
import signal
import tempfile
from pathlib import Path
from typing import Any

import psutil

from benchmarks.live_graph import LiveGraph, running
from benchmarks.result_files import ResultFile
from gaze_sim.headsets.neon import NeonSimulator
from gaze_sim.headsets.scenes import SweepScene

CYCLES = 50
_WITH_MODELS_EVERY = 9


def cycle(number: int, device: NeonSimulator, folder: Path) -> dict[str, int]:
    before = set(Path("/dev/shm").iterdir())
    settings: dict[str, Any] = {
        "rig": "neon",
        "fit": "gaze",
        "record": folder / "bag",
        **device.settings,
    }
    if number % _WITH_MODELS_EVERY:
        settings |= {"vlm_namespace": "none", "microphone": "off"}
    with LiveGraph(folder, **settings) as graph:
        started = psutil.Process(graph.process.pid).children(recursive=True)
        made = set(Path("/dev/shm").iterdir()) - before
        graph.type("What is this?")
        if number % 2:
            random.Random(number).choice(started).kill()
        graph.process.send_signal(signal.SIGINT)
        graph.process.wait()
    restarted = [
        each
        for each in psutil.process_iter(["cmdline"])
        if any(
            str(folder) in word or word == "__ns:=/askgaze" for word in each.info["cmdline"] or []
        )
    ]
    return {
        "processes": len(started),
        "processes_left": len(running([*{*started, *restarted}])),
        "files": len(made),
        "files_left": len(set(Path("/dev/shm").iterdir()) - before),
        "tracebacks": graph.log.count("Traceback"),
    }


def main() -> None:
    rows = ResultFile("cycles")
    with NeonSimulator(SweepScene()) as device:
        for number in range(len(rows.where()), CYCLES):
            with tempfile.TemporaryDirectory() as folder:
                rows.add(**cycle(number, device, Path(folder)))
    for name in rows.where()[0]:
        print(f"{name}: {sum(row[name] for row in rows.where())}")


if __name__ == "__main__":
    main()
