"""Records the graph's inputs, queries and answers in a bag, and continues it after a restart."""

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
from gaze_core.records import Frame, Utterance
from gaze_core.ros.codecs import to_messages
from gaze_core.ros.controls import ControlsState
from gaze_core.ros.node import GraphNode
from gaze_core.ros.spin import defer_stop_signals, drain, run_node
from gaze_core.topics import Topic
from gaze_tracker.node_types import RECORDER
from gaze_tracker.recordings.bag_writer import BagWriter, load_typestore
from gaze_tracker.recordings.frame_compactor import FrameCompactor, ReceivedFrame
from gaze_tracker.recordings.settings import RecordFramesSettings, RecordSettings
from gaze_tracker.settings import WindowSettings

_FLUSH_PERIOD_S = 0.25
_CATCH_UP_TOPICS: tuple[Topic[Any], ...] = (topics.UTTERANCES, topics.ANSWERS)


class RecorderNode(GraphNode):
    def __init__(self) -> None:
        super().__init__(RECORDER)
        self._path = Path(RecordSettings.pick(self.values).record)
        self._bag: BagWriter | None = None
        self._recorded_before_restart: set[bytes] = set()
        self.state.saves_answers = True
        self._compactor = FrameCompactor(WindowSettings.pick(self.values).lead_s)
        compact = RecordFramesSettings.pick(self.values).record_frames == "compact"
        for topic in topics.RECORDED:
            if not (compact and topic is topics.FRAMES):
                on_message = partial(self._on_message, topic)
                catch_up = topic in _CATCH_UP_TOPICS
                self.subscribe(topic, on_message, catch_up=catch_up, serialized=True)
        if compact:
            self.subscribe(topics.FRAMES, self._on_frame)
            self.subscribe(topics.HEARING, self._compactor.add_hearing)
            self.subscribe(topics.UTTERANCES, self._on_utterance)
        self._controls = ControlsState(self).follow()
        self.changes.on_change = self._on_parameters
        self.create_steady_timer(_FLUSH_PERIOD_S, partial(self._unless_disk_full, BagWriter.flush))

    def start(self) -> None:
        typestore = load_typestore(Path(get_package_share_directory("gaze_interfaces")))
        named = [(self.resolve_topic_name(topic.name), topic) for topic in topics.RECORDED]
        restarted = self.restart_state.restarted
        defer_stop_signals(self)
        try:
            self._bag = bag = BagWriter(self._path, named, typestore, restarted)
            self._recorded_before_restart = {
                data for topic in _CATCH_UP_TOPICS for data in bag.previous_messages(topic)
            }
        except InputError as error:
            if not restarted:
                raise
            self.set_warning(str(error))

    def stop(self, executor: Executor) -> None:
        try:
            drain(executor)
            self._write_frames(self._compactor.flush())
        finally:
            if self._bag:
                self._bag.close()

    def _on_parameters(self) -> None:
        self._compactor.lead_s = WindowSettings.pick(self.values).lead_s

    def _on_frame(self, frame: Frame) -> None:
        if not self._controls.current.paused:
            self._write_frames(self._compactor.add_frame(frame, time.time_ns()))

    def _on_utterance(self, utterance: Utterance) -> None:
        self._write_frames(self._compactor.add_question(utterance))

    def _on_message(self, topic: Topic[Any], data: bytes) -> None:
        # Another driver may publish directly on our topics, and knows nothing of a pause.
        if self._controls.current.paused and topic in topics.SENSORS:
            return
        if topic not in _CATCH_UP_TOPICS or data not in self._recorded_before_restart:
            self._write(topic, time.time_ns(), data)
        if topic is topics.ANSWERS:
            self.state.counts.answers += 1

    def _write_frames(self, frames: list[ReceivedFrame]) -> None:
        for received_ns, frame in frames:
            self._write(topics.FRAMES, received_ns, serialize_message(to_messages.frame(frame)))

    def _write(self, topic: Topic[Any], received_ns: int, data: bytes) -> None:
        self._unless_disk_full(lambda bag: bag.write(topic, received_ns, data))

    def _unless_disk_full(self, operation: Callable[[BagWriter], None]) -> None:
        if bag := self._bag:
            try:
                operation(bag)
            except OSError as error:
                self._bag = None
                self.set_warning(
                    f"Recording has stopped: {error.strerror}. "
                    f"Everything up to now is saved in {self._path}."
                )
                bag.close(disk_is_full=True)


def main() -> None:
    run_node(RecorderNode)


if __name__ == "__main__":
    main()
