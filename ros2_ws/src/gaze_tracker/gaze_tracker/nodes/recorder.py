"""Writes the graph's inputs, queries and answers into a new bag."""

import time
from functools import partial
from pathlib import Path

from ament_index_python import get_package_share_directory
from rclpy.executors import Executor

from gaze_core import topics
from gaze_core.ros.node import GraphNode, run
from gaze_core.topics import Topic
from gaze_tracker.recordings.bag_writer import BagWriter, RecordSettings, typestore_with


class RecorderNode(GraphNode):
    def __init__(self) -> None:
        super().__init__("recorder")
        self._path = Path(self.settings(RecordSettings).record)
        self.status.counts["answers"] = 0
        for topic in topics.RECORDED:
            self.subscribe(topic, partial(self._write, topic), raw=True)

    def start(self) -> None:
        store = typestore_with(Path(get_package_share_directory("gaze_interfaces")))
        named = [(self.resolve_topic_name(each.name), each) for each in topics.RECORDED]
        self.defer_signals()
        self._bag = BagWriter(self._path, named, store)

    def stop(self, executor: Executor) -> None:
        try:
            self.drain(executor)
        finally:
            self._bag.close()

    def _write(self, topic: Topic, data: bytes) -> None:
        self._bag.write(topic, time.time_ns(), data)
        if topic is topics.ANSWERS:
            self.count("answers")


def main() -> None:
    run(RecorderNode)


if __name__ == "__main__":
    main()
