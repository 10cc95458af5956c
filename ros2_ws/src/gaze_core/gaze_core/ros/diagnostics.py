"""Shows a node's state on /diagnostics, for people. No node reads it."""

import time
from dataclasses import asdict

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from gaze_core import topics
from gaze_core.node_state import NodeState
from gaze_core.ros.qos import PROFILES

_PERIOD_S = 1.0


class DiagnosticsPublisher:
    def __init__(self, node: Node) -> None:
        topic = topics.DIAGNOSTICS
        self._node = node
        self._publisher = node.create_publisher(DiagnosticArray, topic.name, PROFILES[topic.qos])
        self._due_at, self._warning = 0.0, ""

    def update(self, state: NodeState) -> None:
        """Publish once a second, and at once when the warning changes."""
        if time.monotonic() < self._due_at and state.warning == self._warning:
            return
        self._due_at, self._warning = time.monotonic() + _PERIOD_S, state.warning
        figures = asdict(state.counts) | asdict(state.device)
        shown = {"phase": state.phase, "process_id": state.process_id}
        shown |= {name: value for name, value in figures.items() if value or value is False}
        status = DiagnosticStatus(
            level=DiagnosticStatus.WARN if state.warning else DiagnosticStatus.OK,
            name=self._node.get_fully_qualified_name(),
            message=state.warning,
            values=[KeyValue(key=name, value=str(value)) for name, value in shown.items()],
        )
        message = DiagnosticArray(status=[status])
        message.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(message)
