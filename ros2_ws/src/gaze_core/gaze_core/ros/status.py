"""What each node says of itself on /diagnostics, where playback reads it."""

import zlib
from dataclasses import dataclass, field
from enum import StrEnum

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue

HOLD = "hold playback at ms"
"""The count by which a node that has fallen behind keeps a replay from running away from it."""

PROCESS = "process"
"""The count that changes when a node is restarted."""

CONDITION = "condition"
"""The count by which a node says whose settings it works with: their `checksum`."""


def checksum(settings: str) -> int:
    return zlib.crc32(settings.encode())


class Phase(StrEnum):
    STARTING = "starting"
    READY = "ready"
    PLAYING = "playing"
    """Ready, with more of a recording still to publish."""


@dataclass
class NodeStatus:
    phase: Phase = Phase.READY
    warning: str = ""
    counts: dict[str, int] = field(default_factory=dict)

    def to_message(self, name: str) -> DiagnosticStatus:
        values = {"phase": self.phase.value, **self.counts.copy()}
        return DiagnosticStatus(
            level=DiagnosticStatus.WARN if self.warning else DiagnosticStatus.OK,
            name=name,
            message=self.warning,
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )

    @classmethod
    def from_message(cls, message: DiagnosticStatus) -> "NodeStatus":
        values = {each.key: each.value for each in message.values}
        phase = Phase(values.pop("phase"))
        return cls(phase, message.message, {key: int(value) for key, value in values.items()})
