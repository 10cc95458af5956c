"""Tracks the states of the graph's other nodes."""

from collections.abc import Callable

from gaze_core import topics
from gaze_core.node_state import NodeState, Phase, is_connected
from gaze_core.node_type import MonitorWiring
from gaze_core.ros.node import GraphNode


class GraphMonitor:
    """Keeps the latest state of each node named in the `nodes` parameter."""

    def __init__(
        self, node: GraphNode, on_state: Callable[[NodeState], None] = lambda _: None
    ) -> None:
        self.names = MonitorWiring.pick(node.values).nodes
        self.states: dict[str, NodeState] = {}
        self._node, self._on_state = node, on_state
        if self.names:
            node.subscribe(topics.NODE_STATES, self._update)

    def waiting_for(self) -> list[str]:
        """The nodes that are still starting, or whose messages would not yet reach everyone."""
        graph = [*self.states.values(), self._node.state]
        return [
            name
            for name in self.names
            if (state := self.states.get(name)) is None
            or state.phase is Phase.STARTING
            or not is_connected(state, graph)
        ]

    def _update(self, state: NodeState) -> None:
        if state.name in self.names:
            self.states[state.name] = state
            self._on_state(state)
