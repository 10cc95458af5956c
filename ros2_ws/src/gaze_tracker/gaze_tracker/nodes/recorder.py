"""Writes the graph's inputs, queries and answers into a bag. Restarted, it adds to that bag."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from ament_index_python import get_package_share_directory
from rclpy.executors import Executor
from rclpy.serialization import serialize_message

from gaze_core import topics
from gaze_core.errors import InputError
from gaze_core.messages import from_messages
from gaze_core.records import Controls
from gaze_core.ros import to_messages
from gaze_core.ros.node import GraphNode, run
from gaze_core.topics import Topic
from gaze_tracker.recordings.bag_writer import BagWriter, load_typestore
from gaze_tracker.recordings.frame_compactor import FrameCompactor, ReceivedFrame
from gaze_tracker.recordings.settings import RecordFramesSettings, RecordSettings
from gaze_tracker.settings import WindowSettings

_FLUSH_S = 0.25
_CAUGHT_UP = (topics.UTTERANCES, topics.ANSWERS)


class RecorderNode(GraphNode):
    def __init__(self) -> None:
        super().__init__("recorder")
        self._path = Path(self.settings(RecordSettings).record)
        self._bag: BagWriter | None = None
        self._already: set[bytes] = set()
        self.status.counts["answers"] = 0
        self._compactor = compactor = FrameCompactor(self.settings(WindowSettings).lead_s)
        compact = self.settings(RecordFramesSettings).record_frames == "compact"
        for topic in topics.RECORDED:
            if not (compact and topic is topics.FRAMES):
                write = partial(self._write, topic)
                self.subscribe(topic, write, raw=True, catch_up=topic in _CAUGHT_UP)
        if compact:
            self.subscribe(topics.FRAMES, self._on_frame)
            self.subscribe(topics.HEARING, lambda m: compactor.hear(from_messages.hearing(m)))
            self.subscribe(topics.UTTERANCES, self._on_utterance)
        self.follow_controls(self._on_controls)
        self.every(_FLUSH_S, partial(self._while_there_is_room, BagWriter.flush))

    def start(self) -> None:
        store = load_typestore(Path(get_package_share_directory("gaze_interfaces")))
        named = [(self.resolve_topic_name(each.name), each) for each in topics.RECORDED]
        self.defer_signals()
        try:
            self._bag = BagWriter(self._path, named, store, goes_on=self.memory.restarted)
            self._already = {data for topic in _CAUGHT_UP for data in self._bag.earlier(topic)}
        except InputError as error:
            if not self.memory.restarted:
                raise
            self.report(str(error))

    def stop(self, executor: Executor) -> None:
        try:
            self.drain(executor)
            self._write_frames(self._compactor.flush())
        finally:
            if self._bag:
                self._bag.close()

    def _on_controls(self, former: Controls) -> None:
        if condition := self.condition():
            self._compactor.lead_s = WindowSettings.pick(condition).lead_s

    def _on_frame(self, message: Any) -> None:
        if not self.controls.paused:
            frame = from_messages.frame(message)
            self._write_frames(self._compactor.add_frame(frame, time.time_ns()))

    def _on_utterance(self, message: Any) -> None:
        self._write_frames(self._compactor.add_question(from_messages.utterance(message)))

    def _write_frames(self, frames: list[ReceivedFrame]) -> None:
        for received_ns, frame in frames:
            self._add(topics.FRAMES, received_ns, serialize_message(to_messages.frame(frame)))

    def _write(self, topic: Topic, data: bytes) -> None:
        # Another driver may publish straight onto our topics, and knows nothing of a pause.
        if self.controls.paused and topic in topics.CAPTURED:
            return
        if topic not in _CAUGHT_UP or data not in self._already:
            self._add(topic, time.time_ns(), data)
        if topic is topics.ANSWERS:
            self.count("answers")

    def _add(self, topic: Topic, received_ns: int, data: bytes) -> None:
        self._while_there_is_room(lambda bag: bag.write(topic, received_ns, data))

    def _while_there_is_room(self, step: Callable[[BagWriter], None]) -> None:
        if bag := self._bag:
            try:
                step(bag)
            except OSError as error:
                self._bag = None
                self.report(f"Recording has stopped: {error.strerror}. {self._path} has it so far.")
                bag.close(disk_is_full=True)


def main() -> None:
    run(RecorderNode)


if __name__ == "__main__":
    main()
