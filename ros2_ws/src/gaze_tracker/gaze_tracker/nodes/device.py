"""Publishes a live headset's frames, gaze and sound on our clock, and mirrors markers into it."""

import asyncio
import time
from dataclasses import dataclass
from threading import Thread
from typing import Any

from rclpy.executors import Executor

from gaze_core import topics
from gaze_core.camera import Camera
from gaze_core.messages import from_messages
from gaze_core.records import AudioChunk, Frame, GazeSample
from gaze_core.ros import to_messages
from gaze_core.ros.node import GraphNode, run
from gaze_core.settings import Settings, setting
from gaze_tracker.devices.link import DeviceLink, EventMarker, SensorRecord
from gaze_tracker.devices.reconnect import keep_connected
from gaze_tracker.devices.registry import DRIVERS
from gaze_tracker.devices.settings import DeviceSettings

_REPORT_S, _STOP_S = 0.1, 10.0


@dataclass(frozen=True)
class ListeningSettings(Settings):
    listens: int = setting(1, "0 leaves the headset's own microphone alone.", within=(0, 1))


class DeviceNode(GraphNode):
    """One node for all its streams, so that one measurement of its clock stamps them all."""

    def __init__(self) -> None:
        super().__init__("device")
        self._link = link = DeviceLink(self.settings(DeviceSettings), self._publish)
        link.listens = bool(self.settings(ListeningSettings).listens)
        self._camera = self.publisher(topics.CAMERA)
        self._streams: dict[type, tuple[Any, Any]] = {
            Frame: (self.publisher(topics.FRAMES), to_messages.frame),
            GazeSample: (self.publisher(topics.GAZE), to_messages.gaze_sample),
            AudioChunk: (self.publisher(topics.AUDIO), to_messages.audio_chunk),
        }
        self.subscribe(topics.EVENT_MARKERS, lambda m: self._mark(time.time_ns(), m.data))
        self.subscribe(topics.UTTERANCES, self._on_utterance)
        self.subscribe(topics.ANSWERS, self._on_answer)
        self.follow_controls()
        self.every(_REPORT_S, self._report)

    def start(self) -> None:
        connected = keep_connected(DRIVERS.load(self._link.settings.headset), self._link)
        self._worker = Thread(target=asyncio.run, args=[connected], daemon=True)
        self._worker.start()

    def stop(self, executor: Executor) -> None:
        self._link.stop_requested = True
        self._worker.join(_STOP_S)

    def _publish(self, record: SensorRecord | Camera) -> None:
        if isinstance(record, Camera):
            self._camera.publish(to_messages.camera(record, time.time_ns()))
        elif not self.controls.paused:
            if isinstance(record, GazeSample):
                record = self.controls.corrected(record)
            publisher, to_message = self._streams[type(record)]
            publisher.publish(to_message(record))

    def _on_utterance(self, message: Any) -> None:
        self._mark(from_messages.stamp_ns(message.header.stamp), f"question: {message.text}")

    def _on_answer(self, message: Any) -> None:
        self._mark(time.time_ns(), f"{message.status}: {message.text or message.failure}")

    def _mark(self, stamp_ns: int, text: str) -> None:
        self._link.markers.append(EventMarker(stamp_ns, " ".join(text.split())))

    def _report(self) -> None:
        self.status.counts.update(self._link.figures.copy())
        self.report(self._link.warning)


def main() -> None:
    run(DeviceNode)


if __name__ == "__main__":
    main()
