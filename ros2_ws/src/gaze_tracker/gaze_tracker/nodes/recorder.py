"""Writes the graph's inputs, queries and answers into a bag. Restarted, it adds to that bag."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ament_index_python import get_package_share_directory
from rclpy.executors import Executor

from gaze_core import topics
from gaze_core.errors import InputError
from gaze_core.ros.node import GraphNode, run
from gaze_core.topics import Topic
from gaze_tracker.recordings.bag_writer import BagWriter, RecordSettings, typestore_with

_FLUSH_S = 0.25
_CAUGHT_UP = (topics.UTTERANCES, topics.ANSWERS)


class RecorderNode(GraphNode):
    def __init__(self) -> None:
        super().__init__("recorder")
        self._path = Path(self.settings(RecordSettings).record)
        self._bag: BagWriter | None = None
        self._already: set[bytes] = set()
        self.status.counts["answers"] = 0
        for topic in topics.RECORDED:
            write = partial(self._write, topic)
            self.subscribe(topic, write, raw=True, catch_up=topic in _CAUGHT_UP)
        self.every(_FLUSH_S, partial(self._while_there_is_room, BagWriter.flush))

    def start(self) -> None:
        store = typestore_with(Path(get_package_share_directory("gaze_interfaces")))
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
        finally:
            if self._bag:
                self._bag.close()

    def _write(self, topic: Topic, data: bytes) -> None:
        if topic not in _CAUGHT_UP or data not in self._already:
            self._while_there_is_room(lambda bag: bag.write(topic, time.time_ns(), data))
        if topic is topics.ANSWERS:
            self.count("answers")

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
