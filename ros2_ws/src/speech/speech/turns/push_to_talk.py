"""Push-to-talk: passes audio only while the button is down."""

from dataclasses import replace

from gaze_core.clock import to_ns
from gaze_core.records import AudioChunk

_TAIL_NS = to_ns(0.3)
"""Audio arrives later than the button's messages, so this much more passes after a release."""


class PushToTalkGate:
    """Set `pressed` from the button, and send every chunk through `filter_chunk`."""

    def __init__(self) -> None:
        self.pressed = False
        self._tail_left_ns = 0

    def filter_chunk(self, chunk: AudioChunk) -> AudioChunk | None:
        """The chunk, or None if the gate is shut. The final chunk of a press is marked `last`."""
        if self.pressed:
            self._tail_left_ns = _TAIL_NS
            return chunk
        if self._tail_left_ns <= 0:
            return None
        self._tail_left_ns -= chunk.end_ns - chunk.stamp_ns
        return replace(chunk, last=chunk.last or self._tail_left_ns <= 0)
