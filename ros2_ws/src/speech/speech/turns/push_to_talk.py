"""Push-to-talk: sound passes only while the button is down."""

from dataclasses import replace

from gaze_core.clock import to_ns
from gaze_core.records import AudioChunk

_TAIL_NS = to_ns(0.3)
"""Sound reaches us later than the button does, so this much more passes after its release."""


class PushToTalkGate:
    def __init__(self) -> None:
        self.pressed = False
        self._tail_ns = 0

    def filter_chunk(self, chunk: AudioChunk) -> AudioChunk | None:
        if self.pressed:
            self._tail_ns = _TAIL_NS
            return chunk
        if self._tail_ns <= 0:
            return None
        self._tail_ns -= chunk.end_ns - chunk.stamp_ns
        return replace(chunk, last=chunk.last or self._tail_ns <= 0)
