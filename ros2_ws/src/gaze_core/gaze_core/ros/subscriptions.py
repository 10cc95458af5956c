"""Subscriptions that are replaced or dropped while the node runs. Call `update` periodically."""

from collections.abc import Callable

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.subscription import Subscription

from gaze_core.ros.qos import transient_local

Subscribe = Callable[[QoSProfile], Subscription]


class CatchUpSubscription:
    """For a restarted node: first receives the messages that the publishers have kept.

    A transient-local subscription gets nothing from a volatile publisher, such as a user's own
    node, so it is replaced by an ordinary one as soon as such a publisher appears.
    """

    def __init__(self, node: Node, topic: str, qos: QoSProfile, subscribe: Subscribe) -> None:
        self._node, self._qos, self._subscribe = node, qos, subscribe
        self._topic = node.resolve_topic_name(topic)
        self._transient_local: Subscription | None = subscribe(transient_local(qos.depth))

    def update(self) -> None:
        if self._transient_local and any(
            publisher.qos_profile.durability == DurabilityPolicy.VOLATILE
            for publisher in self._node.get_publishers_info_by_topic(self._topic)
        ):
            self._node.destroy_subscription(self._transient_local)
            self._transient_local = None
            self._subscribe(self._qos)


class LazySubscription:
    """Exists only while `is_needed` returns True, so that an unused stream costs no CPU."""

    def __init__(
        self, node: Node, qos: QoSProfile, subscribe: Subscribe, is_needed: Callable[[], bool]
    ) -> None:
        self._node, self._qos, self._subscribe, self._is_needed = node, qos, subscribe, is_needed
        self._subscription: Subscription | None = None

    @property
    def is_active(self) -> bool:
        return self._subscription is not None

    def update(self) -> None:
        is_needed = self._is_needed()
        if is_needed and not self._subscription:
            self._subscription = self._subscribe(self._qos)
        elif self._subscription and not is_needed:
            self._node.destroy_subscription(self._subscription)
            self._subscription = None
