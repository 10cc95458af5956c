"""A node's publishers, and how many subscribers each has matched."""

import time
from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeVar

from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.publisher import Publisher

from gaze_core.ros.codecs import codec_of
from gaze_core.ros.qos import PROFILES, transient_local
from gaze_core.topics import Topic

R = TypeVar("R")
_REDISCOVERY_TIMEOUT_S = 3.0


class RecordPublisher(Generic[R]):
    """Publishes records, converting each to its topic's message."""

    def __init__(self, publisher: Publisher, to_message: Callable[[R], Any]) -> None:
        self._publisher, self._to_message = publisher, to_message

    def publish(self, record: R) -> None:
        self._publisher.publish(self._to_message(record))

    def has_subscribers(self) -> bool:
        return bool(self._publisher.get_subscription_count())

    def all_acknowledged(self) -> bool:
        """Whether every subscriber has received everything published so far."""
        return bool(self._publisher.wait_for_all_acked(Duration(seconds=0)))


class Publishers:
    """Creates a node's publishers. With `keep_history`, they serve nodes that are restarted."""

    def __init__(self, node: Node, keep_history: bool) -> None:
        self._node, self._keep_history = node, keep_history
        self._by_topic: dict[str, Publisher] = {}

    def of_records(self, topic: Topic[R]) -> RecordPublisher[R]:
        codec = codec_of(topic)
        return RecordPublisher(self.of_messages(codec.message_class, topic), codec.to_message)

    def of_messages(self, message_class: type, topic: Topic[Any]) -> Publisher:
        keeps = self._keep_history and topic.catch_up_depth
        qos = transient_local(topic.catch_up_depth) if keeps else PROFILES[topic.qos]
        self._by_topic[topic.name] = self._node.create_publisher(message_class, topic.name, qos)
        return self._by_topic[topic.name]

    def matched_subscribers(self) -> dict[str, int]:
        return {name: p.get_subscription_count() for name, p in self._by_topic.items()}

    def wait_for_subscribers(self, expected: Mapping[str, int]) -> None:
        """Block, for a few seconds at most, until each topic has that many subscribers."""
        deadline = time.monotonic() + _REDISCOVERY_TIMEOUT_S
        while time.monotonic() < deadline and any(
            count < expected.get(name, 0) for name, count in self.matched_subscribers().items()
        ):
            time.sleep(0.02)
