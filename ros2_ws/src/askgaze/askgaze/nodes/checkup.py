"""Listens to a rig's sources for a few seconds, and writes down what came."""

import json
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from askgaze.checkup import Arrivals, Measured
from askgaze.configuration import FindingsSettings
from askgaze.nodes.roster import Roster
from gaze_core import topics
from gaze_core.clock import to_s
from gaze_core.messages import from_messages
from gaze_core.ros.node import GraphNode, run

_PATIENCE_S, _LISTEN_S = 12.0, 4.0


class CheckupNode(GraphNode):
    def __init__(self) -> None:
        super().__init__("checkup")
        self._path = Path(self.settings(FindingsSettings).findings)
        self._roster = Roster(self)
        self._measured = Measured()
        self._until = time.monotonic() + _PATIENCE_S
        self.subscribe(topics.FRAMES, lambda message: self._note("frames", message))
        self.subscribe(topics.GAZE, self._on_gaze)
        self.subscribe(topics.AUDIO, self._on_audio)
        self.subscribe(topics.CAMERA, self._on_camera)
        self.every(0.1, self._poll)

    def _note(self, stream: str, message: Any) -> None:
        if stream == "frames" and stream not in self._measured.streams:
            self._until = time.monotonic() + _LISTEN_S
        stamp_s = to_s(from_messages.stamp_ns(message.header.stamp))
        self._measured.streams.setdefault(stream, Arrivals([], [])).add(stamp_s, time.time())

    def _on_gaze(self, message: Any) -> None:
        self._note("gaze", message)
        self._measured.gaze_on_frame += from_messages.gaze_sample(message).in_frame

    def _on_audio(self, message: Any) -> None:
        self._note("sound", message)
        samples = from_messages.audio_chunk(message).samples / 32768
        self._measured.peak = max(self._measured.peak, float(np.abs(samples).max(initial=0)))

    def _on_camera(self, message: Any) -> None:
        self._measured.calibrated = from_messages.camera(message).is_calibrated

    def _poll(self) -> None:
        if time.monotonic() > self._until:
            for status in self._roster.statuses.values():
                self._measured.figures |= status.counts
                self._measured.warnings += filter(None, [status.warning])
            self._path.write_text(json.dumps(asdict(self._measured)))
            self.done = True


def main() -> None:
    run(CheckupNode)


if __name__ == "__main__":
    main()
