"""A subscription to another driver's topic, which adapts to its publisher's type and QoS."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription

from gaze_core.errors import InputError
from gaze_core.ros.codecs import type_name
from gaze_core.ros.node import GraphNode
from gaze_core.ros.qos import PROFILES
from gaze_core.topics import Topic

_DISCOVERY_PERIOD_S, _WARN_AFTER_S = 0.25, 5.0
_FRAME_QUEUE_DEPTH = 5


class ExternalSubscription:
    """Subscribes to another driver's topic once a publisher reveals its type and QoS.

    `target` is the graph's topic that it feeds. If the two are the same, it never subscribes.
    """

    def __init__(
        self,
        node: GraphNode,
        name: str,
        target: Topic[Any],
        message_classes: Sequence[type],
        callback: Callable[[Any], None],
    ) -> None:
        self._node, self._target, self._callback = node, target, callback
        self.name = "/" + name.lstrip("/")
        self.is_best_effort = False
        self._classes = {type_name(cls): cls for cls in message_classes}
        self._subscription: Subscription | None = None
        self._type_and_qos: tuple[str, QoSProfile] | None = None
        # A driver need not publish a latched description, such as a camera's calibration.
        self._warn_at = None if target.qos == "latched" else time.monotonic() + _WARN_AFTER_S
        self.is_relayed = self.name != node.resolve_topic_name(target.name)
        if self.is_relayed:
            node.create_steady_timer(_DISCOVERY_PERIOD_S, self._discover)

    def _discover(self) -> None:
        publishers = self._node.get_publishers_info_by_topic(self.name)
        if usable := [p for p in publishers if p.topic_type in self._classes]:
            self._warn_at = None
            self._subscribe(usable[0].topic_type, self._best_qos([p.qos_profile for p in usable]))
        elif self._warn_at and time.monotonic() > self._warn_at:
            self._warn_at = None
            other = f", only {publishers[0].topic_type}" if publishers else ""
            wanted = " or ".join(self._classes)
            self._node.warn(f"Nothing publishes {wanted} on {self.name}{other}.")

    def _subscribe(self, message_type: str, qos: QoSProfile) -> None:
        if self._type_and_qos == (message_type, qos):
            return
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
        self._type_and_qos, self._node.state.warning = (message_type, qos), ""
        self.is_best_effort = qos.reliability == ReliabilityPolicy.BEST_EFFORT
        self._subscription = self._node.create_subscription(
            self._classes[message_type], self.name, self._on_message, qos
        )

    def _on_message(self, message: Any) -> None:
        try:
            self._callback(message)
        except InputError as error:
            self._node.warn(str(error))

    def _best_qos(self, offers: list[QoSProfile]) -> QoSProfile:
        """The strongest QoS that every publisher offers. Asking for more would match nothing."""
        qos_name = self._target.qos
        reliable = all(offer.reliability == ReliabilityPolicy.RELIABLE for offer in offers)
        latched = qos_name == "latched" and all(
            offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers
        )
        return QoSProfile(
            depth=_FRAME_QUEUE_DEPTH if qos_name == "frames" else PROFILES[qos_name].depth,
            reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
            durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
        )
