"""What the graph's nodes last said of themselves."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from gaze_core import topics
from gaze_core.ros.node import GraphNode
from gaze_core.ros.status import NodeStatus, Phase
from gaze_core.settings import Settings, setting

_SUBSCRIBERS, _SUBSCRIBES = "subscribers of ", "subscribes "


@dataclass(frozen=True)
class RosterSettings(Settings):
    nodes: str = setting("", "The names of the nodes to wait for, with commas between.")


class Roster:
    def __init__(
        self, node: GraphNode, on_status: Callable[[str, NodeStatus], None] = lambda *_: None
    ) -> None:
        self._on_status = on_status
        self.names = names = [*filter(None, node.settings(RosterSettings).nodes.split(","))]
        self._names = {f"{node.get_namespace().rstrip('/')}/{name}": name for name in names}
        self._own = node.status
        self.statuses: dict[str, NodeStatus] = {}
        node.subscribe(topics.DIAGNOSTICS, self._on_diagnostics)

    def waiting_for(self) -> list[str]:
        """The nodes that are not up, or whose publishers have not met all their subscribers."""
        return [name for name in self.names if not self._is_ready(name)]

    def total(self, what: str) -> int:
        return sum(status.counts.get(what, 0) for status in [*self.statuses.values()])

    def _is_ready(self, name: str) -> bool:
        status = self.statuses.get(name)
        if status is None or status.phase is Phase.STARTING:
            return False
        return all(
            met >= self.total(wish) + self._own.counts.get(wish, 0)
            for key, met in status.counts.items()
            if key.startswith(_SUBSCRIBERS) and (wish := key.replace(_SUBSCRIBERS, _SUBSCRIBES))
        )

    def _on_diagnostics(self, message: Any) -> None:
        for status in message.status:
            if name := self._names.get(status.name):
                self.statuses[name] = NodeStatus.from_message(status)
                self._on_status(name, self.statuses[name])
