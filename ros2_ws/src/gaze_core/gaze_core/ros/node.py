"""What every askgaze node shares: settings as parameters, topics, a status, and a clean exit."""

import json
import os
import signal
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, fields
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

import rclpy
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.executors import Executor, SingleThreadedExecutor
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy
from rclpy.signals import SignalHandlerOptions

from gaze_core import topics
from gaze_core.errors import InputError, suggestion
from gaze_core.memory import Memory
from gaze_core.messages import from_messages
from gaze_core.records import Controls
from gaze_core.ros.qos import PROFILES, lasting
from gaze_core.ros.status import PROCESS, NodeStatus
from gaze_core.settings import Settings, Value, allowed, setting
from gaze_core.topics import Purpose, Topic

S = TypeVar("S", bound=Settings)
_STATUS_PERIOD_S = 0.25
_DRAIN_S, _REJOIN_S = 1.0, 3.0
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def message_class(type_name: str) -> Any:
    package, kind, name = type_name.split("/")
    return getattr(import_module(f"{package}.{kind}"), name)


@dataclass(frozen=True)
class NodeSettings(Settings):
    memory: str = setting("", "In a live graph, the folder of what nodes keep for a restart.")
    in_study: int = setting(0, "1 begins paused, and takes conditions' settings.", within=(0, 1))


class GraphNode(Node):
    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, **options)
        own = self.settings(NodeSettings)
        self.memory = Memory(Path(own.memory, f"{self.get_name()}.json") if own.memory else None)
        self.in_study = bool(own.in_study)
        self.controls = Controls(**self.memory.get("controls", {"paused": self.in_study}))
        self.status = NodeStatus(counts={PROCESS: os.getpid()})
        self._steady_clock = Clock(clock_type=ClockType.STEADY_TIME)
        self.done = False
        self._before_status: list[Callable[[], None]] = []
        self._outputs: dict[Topic, Publisher] = {}
        self._diagnostics = self.publisher(topics.DIAGNOSTICS)
        self.every(_STATUS_PERIOD_S, self.publish_status)

    def every(self, period_s: float, callback: Callable[[], None]) -> None:
        """In real time: under `use_sim_time`, a paused /clock must not stop deadlines."""
        self.create_timer(period_s, callback, clock=self._steady_clock)

    def settings(self, group: type[S]) -> S:
        """A group of settings, declared as read-only parameters and checked."""
        values = {}
        for each in fields(group):
            descriptor = ParameterDescriptor(
                description=each.metadata["description"],
                additional_constraints=allowed(each),
                read_only=True,
                dynamic_typing=True,
            )
            values[each.name] = self.declare_parameter(each.name, each.default, descriptor).value
        return group(**values)

    def values(self, groups: Iterable[type[Settings]]) -> dict[str, Value]:
        return {k: v for group in groups for k, v in self.settings(group).values().items()}

    def refuse_unknown_parameters(self) -> None:
        # rclpy has no public way to list the overrides that nothing declared.
        for name in self._parameter_overrides:
            if not self.has_parameter(name) and not name.startswith("qos_overrides."):
                known = self.get_parameters_by_prefix("")
                raise InputError(f"'{name}' is not a parameter.{suggestion(name, known)}")

    def publisher(self, topic: Topic) -> Publisher:
        keeps = self.memory.lasts and topic.kept
        profile = lasting(topic.kept) if keeps else PROFILES[topic.purpose]
        self._outputs[topic] = self.create_publisher(message_class(topic.type), topic.name, profile)
        return self._outputs[topic]

    def subscribe(
        self,
        topic: Topic,
        callback: Callable[[Any], None],
        purpose: Purpose | None = None,
        raw: bool = False,
        catch_up: bool = False,
    ) -> None:
        """With `catch_up`, a restarted node first gets the topic's last messages, seen or not."""
        self.status.counts[f"subscribes {topic.name}"] = 1
        profile = PROFILES[purpose or topic.purpose]

        def subscribed(qos: Any) -> Any:
            kind = message_class(topic.type)
            return self.create_subscription(
                kind, topic.name, self.surviving(callback), qos, raw=raw
            )

        if not (catch_up and self.memory.restarted):
            subscribed(profile)
            return
        catching_up = [subscribed(lasting(profile.depth))]

        def suit_new_publishers() -> None:
            """One that keeps nothing sends nothing to a subscriber that asks for the past."""
            offers = self.get_publishers_info_by_topic(self.resolve_topic_name(topic.name))
            if catching_up and any(
                each.qos_profile.durability == DurabilityPolicy.VOLATILE for each in offers
            ):
                self.destroy_subscription(catching_up.pop())
                subscribed(profile)

        self.every(_STATUS_PERIOD_S, suit_new_publishers)

    def subscribe_while(
        self,
        wanted: Callable[[], bool],
        topic: Topic,
        callback: Callable[[Any], None],
        purpose: Purpose | None = None,
    ) -> None:
        """For a stream that is not worth taking in while nobody uses what is made of it."""
        kind, profile = message_class(topic.type), PROFILES[purpose or topic.purpose]
        subscriptions: list[Any] = []

        def suit() -> None:
            if wanted() and not subscriptions:
                guarded = self.surviving(callback)
                subscriptions.append(self.create_subscription(kind, topic.name, guarded, profile))
            elif subscriptions and not wanted():
                self.destroy_subscription(subscriptions.pop())
            self.status.counts[f"subscribes {topic.name}"] = len(subscriptions)

        self._before_status.append(suit)

    def follow_controls(self, on_change: Callable[[Controls], None] = lambda _: None) -> None:
        """Keep `controls` up to date, through a restart too. `on_change` is given the former."""

        def take(message: Any) -> None:
            former = self.controls
            self.keep_controls(from_messages.controls(message))
            on_change(former)

        self.subscribe(topics.CONTROLS, take)

    def keep_controls(self, controls: Controls) -> None:
        self.controls = controls
        self.memory.keep(controls=asdict(controls))

    def condition(self) -> dict[str, Value]:
        """The settings of a study's present condition, if any have been sent."""
        return dict(json.loads(self.controls.settings or "{}")) if self.in_study else {}

    def surviving(self, callback: Callable[[Any], None]) -> Callable[[Any], None]:
        """`callback`, for which one bad message is a warning and not the end of the node."""

        def guarded(message: Any) -> None:
            try:
                callback(message)
            except InputError as error:
                self.warn(str(error))

        return guarded

    def warn(self, text: str) -> None:
        self.status.warning = text
        self.get_logger().warning(text, throttle_duration_sec=5.0)

    def report(self, text: str) -> None:
        """A state, not an event: it is logged when it changes. No text means that all is well."""
        if text != self.status.warning:
            self.status.warning = text
            self.get_logger().warning(text or "Working.")

    def count(self, what: str) -> None:
        self.status.counts[what] = self.status.counts.get(what, 0) + 1

    def publish_status(self) -> None:
        met = self._subscribers()
        for suit in self._before_status:
            suit()
        self.status.counts |= {f"subscribers of {name}": count for name, count in met.items()}
        if met != self.memory.get("subscribers", {}):
            self.memory.keep(subscribers=met)
        message = message_class(topics.DIAGNOSTICS.type)()
        message.header.stamp = self.get_clock().now().to_msg()
        message.status = [self.status.to_message(self.get_fully_qualified_name())]
        self._diagnostics.publish(message)

    def rejoin(self) -> None:
        """After a restart, wait for the subscribers of before, who would miss what is sent now."""
        before, until = self.memory.get("subscribers", {}), time.monotonic() + _REJOIN_S
        while time.monotonic() < until and any(
            count < before.get(name, 0) for name, count in self._subscribers().items()
        ):
            time.sleep(0.02)

    def _subscribers(self) -> dict[str, int]:
        return {topic.name: each.get_subscription_count() for topic, each in self._outputs.items()}

    def defer_signals(self) -> None:
        """From here Ctrl-C waits for the callback in progress, so no file is left half written."""
        for number in _STOP_SIGNALS:
            signal.signal(number, lambda *_: setattr(self, "done", True))

    def drain(self, executor: Executor) -> None:
        """Take in what the other nodes send as they stop, such as cancelled answers."""
        until = time.monotonic() + _DRAIN_S
        while time.monotonic() < until:
            executor.spin_once(timeout_sec=0.05)

    def start(self) -> None:
        """Slow preparation, which Ctrl-C may interrupt."""

    def stop(self, executor: Executor) -> None:
        """Last work, while messages can still be sent and received."""


def _cheapest_executor() -> Executor:
    """The stock executor rebuilds its wait set in Python for every message: a millisecond each."""
    if find_spec("rclpy.experimental"):  # Early Jazzy releases lack it.
        return import_module("rclpy.experimental").EventsExecutor()
    return SingleThreadedExecutor()


def run(
    make_node: Callable[[], GraphNode], make_executor: Callable[[], Executor] = _cheapest_executor
) -> None:
    """Spin a node until it is done or interrupted. Bad input exits 2 with one line."""
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.default_int_handler)
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        node = make_node()
        node.refuse_unknown_parameters()
        node.rejoin()
        node.start()
        node.defer_signals()
        executor = make_executor()
        executor.add_node(node)
        try:
            while not node.done:
                executor.spin_once(timeout_sec=0.1)
        finally:
            node.stop(executor)
            executor.shutdown()
            node.destroy_node()
    except KeyboardInterrupt:
        pass
    except InputError as error:
        print(f"askgaze: {error}", file=sys.stderr)
        sys.exit(2)
    finally:
        rclpy.try_shutdown()
