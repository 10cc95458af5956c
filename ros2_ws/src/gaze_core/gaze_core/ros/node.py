"""The base class of askgaze's nodes."""

import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from rclpy.clock import Clock, ClockType
from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.executors import Executor
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.subscription import Subscription

from gaze_core import topics
from gaze_core.discovery import requested_discovery
from gaze_core.errors import InputError, one_line
from gaze_core.frame_ids import CAMERA_FRAME, is_drivers_frame, own_frame
from gaze_core.node_state import NodeState
from gaze_core.node_type import CommonWiring, NodeType
from gaze_core.restart_state import RestartState
from gaze_core.ros.codecs import codec_of, to_messages
from gaze_core.ros.diagnostics import DiagnosticsPublisher
from gaze_core.ros.parameters import ParameterChanges, declare_settings, refuse_unknown_parameters
from gaze_core.ros.publishers import Publishers
from gaze_core.ros.qos import PROFILES
from gaze_core.ros.subscriptions import CatchUpSubscription, LazySubscription
from gaze_core.settings import definitions
from gaze_core.topics import QosName, Topic

R = TypeVar("R")
_STATE_PERIOD_S = 0.25


class GraphNode(Node):
    """A node that sends and receives records, and publishes its `state` on `node_states`.

    `values` holds its validated settings, which `changes` keeps up to date. Setting `should_exit`
    ends the process.
    """

    def __init__(self, node_type: NodeType) -> None:
        super().__init__(node_type.executable)
        common = CommonWiring.pick(declare_settings(self, (CommonWiring,)))
        if common.discovery != requested_discovery(sys.argv):
            raise InputError("discovery is set for another node. Give all the nodes one value.")
        in_conditions = definitions(node_type.condition_groups if common.in_study else ())
        groups = *node_type.settings, *node_type.wiring
        self.values = declare_settings(self, groups, {*node_type.changeable, *in_conditions})
        self.values |= common.values()
        refuse_unknown_parameters(self, self.values)
        folder = common.restart_folder
        state_file = Path(folder, f"{self.get_name()}.json") if folder else None
        self.restart_state = RestartState(state_file)
        self.changes = ParameterChanges(self, groups, self.values, self.restart_state)
        self.use_camera_frame("")
        self.state = NodeState(self.get_name(), os.getpid())
        self.should_exit = False
        self.outputs = Publishers(self, keep_history=self.restart_state.is_persistent)
        self._subscribed: set[str] = set()
        self._lazy: dict[str, LazySubscription] = {}
        self._steady_clock = Clock(clock_type=ClockType.STEADY_TIME)
        self._states = self.outputs.of_records(topics.NODE_STATES)
        self._diagnostics = DiagnosticsPublisher(self)
        self.create_steady_timer(_STATE_PERIOD_S, self.publish_state)

    def start(self) -> None:
        """Override for slow preparation, which Ctrl-C may interrupt."""

    def stop(self, executor: Executor) -> None:
        """Override for final work, while messages can still be sent and received."""

    @property
    def camera_frame(self) -> str:
        return to_messages.frame_id

    def use_camera_frame(self, frame_id: str) -> None:
        """Name a driver's frame in the headers that this process sends, or else the graph's own."""
        own = own_frame(CAMERA_FRAME, self.get_namespace())
        to_messages.frame_id = frame_id if is_drivers_frame(frame_id) else own

    def follow_camera_frame(self) -> None:
        """For a node that needs the camera's frame, but not its calibration."""
        self.subscribe(topics.CAMERA, lambda _: None)

    def create_steady_timer(self, period_s: float, callback: Callable[[], None]) -> None:
        """A timer in real time: under `use_sim_time`, a paused /clock must not stop deadlines."""
        self.create_timer(period_s, callback, clock=self._steady_clock)

    def subscribe(
        self,
        topic: Topic[R],
        callback: Callable[[R], None],
        qos: QosName | None = None,
        catch_up: bool = False,
        serialized: bool = False,
    ) -> None:
        """Call `callback` with each message as a record or, if `serialized`, as CDR bytes.

        With `catch_up`, a restarted node first gets the topic's last messages, even if it had
        received them before.
        """
        self._subscribed.add(topic.name)
        profile = PROFILES[qos or topic.qos]
        subscribe = partial(self._create_subscription, topic, callback, serialized)
        if catch_up and self.restart_state.restarted:
            subscription = CatchUpSubscription(self, topic.name, profile, subscribe)
            self.create_steady_timer(_STATE_PERIOD_S, subscription.update)
        else:
            subscribe(profile)

    def subscribe_while(
        self,
        is_needed: Callable[[], bool],
        topic: Topic[R],
        callback: Callable[[R], None],
        qos: QosName | None = None,
    ) -> None:
        """Like `subscribe`, but only while `is_needed` returns True."""
        subscribe = partial(self._create_subscription, topic, callback, False)
        profile = PROFILES[qos or topic.qos]
        self._lazy[topic.name] = LazySubscription(self, profile, subscribe, is_needed)

    def warn(self, text: str) -> None:
        """Report an event, such as a bad message. Repeats are logged every few seconds."""
        self.state.warning = text
        self.get_logger().warning(text, throttle_duration_sec=5.0)

    def set_warning(self, text: str) -> None:
        """Report a lasting problem, which is logged when it changes. Empty text clears it."""
        if text != self.state.warning:
            self.state.warning = text
            self.get_logger().warning(text or "Working.")

    def publish_state(self) -> None:
        # Counted first: a subscriber reported here has then already woken any lazy subscription.
        matched = self.outputs.matched_subscribers()
        for subscription in self._lazy.values():
            subscription.update()
        active = {name for name, subscription in self._lazy.items() if subscription.is_active}
        self.state.subscriptions = frozenset(self._subscribed | active)
        if matched != self.state.matched_subscribers:
            self.state.matched_subscribers = matched
            self.restart_state.save(subscribers=matched)
        self._states.publish(self.state)
        self._diagnostics.update(self.state)

    def _create_subscription(
        self, topic: Topic[R], callback: Callable[[Any], None], serialized: bool, qos: QoSProfile
    ) -> Subscription:
        codec = codec_of(topic)
        is_temporary = topic.name in self._lazy or (
            topic.catch_up_depth and self.restart_state.restarted
        )

        def on_message(message: Any) -> None:
            if topic in (topics.CAMERA, topics.FRAMES) and not serialized:
                self.use_camera_frame(message.header.frame_id)
            try:
                record = message if serialized else codec.to_record(message)
            except (InputError, ValueError) as error:
                self.warn(f"A message on {topic.name} was skipped: {one_line(error)}")
                return
            try:
                callback(record)
            except InputError as error:
                self.warn(str(error))

        return self.create_subscription(
            codec.message_class,
            topic.name,
            on_message,
            qos,
            raw=serialized,
            # rclpy raises if an event is pending when a subscription is replaced or dropped.
            event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=not is_temporary),
        )
