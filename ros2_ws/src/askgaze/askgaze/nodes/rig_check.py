"""For `askgaze doctor`: measures a rig's streams for a few seconds, and writes them to a file."""

import json
import time
from dataclasses import asdict
from pathlib import Path

import numpy as np

from askgaze.node_types import RIG_CHECK
from askgaze.rig_check import RigMeasurements, StreamTimes
from gaze_core import topics
from gaze_core.camera import Camera
from gaze_core.clock import to_s
from gaze_core.node_type import ReportWiring
from gaze_core.records import AudioChunk, Frame, GazeSample
from gaze_core.ros.graph_monitor import GraphMonitor
from gaze_core.ros.node import GraphNode
from gaze_core.ros.spin import run_node

_FIRST_FRAME_TIMEOUT_S, _MEASURE_S, _POLL_PERIOD_S = 12.0, 4.0, 0.1
_FULL_SCALE = 32768


class RigCheckNode(GraphNode):
    def __init__(self) -> None:
        super().__init__(RIG_CHECK)
        self._report_file = Path(ReportWiring.pick(self.values).report_file)
        self._monitor = GraphMonitor(self)
        self._measured = RigMeasurements()
        self._deadline = time.monotonic() + _FIRST_FRAME_TIMEOUT_S
        self.subscribe(topics.FRAMES, self._on_frame)
        self.subscribe(topics.GAZE, self._on_gaze)
        self.subscribe(topics.AUDIO, self._on_audio)
        self.subscribe(topics.CAMERA, self._on_camera)
        self.create_steady_timer(_POLL_PERIOD_S, self._poll)

    def _on_frame(self, frame: Frame) -> None:
        if "frames" not in self._measured.streams:
            self._deadline = time.monotonic() + _MEASURE_S
        self._add_arrival("frames", frame.stamp_ns)

    def _on_gaze(self, sample: GazeSample) -> None:
        self._add_arrival("gaze", sample.stamp_ns)
        self._measured.gaze_samples_in_frame += sample.in_frame

    def _on_audio(self, chunk: AudioChunk) -> None:
        self._add_arrival("audio", chunk.stamp_ns)
        peak = float(np.abs(chunk.samples / _FULL_SCALE).max(initial=0))
        self._measured.audio_peak = max(self._measured.audio_peak, peak)

    def _on_camera(self, camera: Camera) -> None:
        self._measured.calibrated = camera.is_calibrated

    def _add_arrival(self, stream: str, stamp_ns: int) -> None:
        times = self._measured.streams.setdefault(stream, StreamTimes([], []))
        times.add(to_s(stamp_ns), time.time())

    def _poll(self) -> None:
        if "frames" not in self._measured.streams and self._monitor.waiting_for():
            # The time that our own nodes take to start does not count against the rig.
            self._deadline = time.monotonic() + _FIRST_FRAME_TIMEOUT_S
        elif time.monotonic() > self._deadline:
            states = self._monitor.states
            self._measured.warnings = [state.warning for state in states.values() if state.warning]
            if "device" in states:
                self._measured.device = states["device"].device
            self._report_file.write_text(json.dumps(asdict(self._measured)))
            self.should_exit = True


def main() -> None:
    run_node(RigCheckNode)


if __name__ == "__main__":
    main()
