"""Which frames a compact recording keeps: exactly those that a query is made of, and small others.

So its questions replay to the same pixels. A frame is held until it is known which kind it is.
"""

from collections import deque
from contextlib import suppress
from typing import NamedTuple

from gaze_core import images
from gaze_core.clock import to_ns
from gaze_core.errors import InputError
from gaze_core.records import Frame, Hearing, HearingState, Utterance
from gaze_tracker.sync.synchronizer import FRAME_SLOT_NS

_SMALL_PX, _SMALL_QUALITY, _SMALL_SLOT_NS = 640, 60, 2 * FRAME_SLOT_NS
_HEARD_WITHIN_NS = to_ns(6.0)
"""From the start of a question to the first news of it, on a busy machine."""
_MOST_HELD = 500
_QUESTIONS_KEPT = 16


class ReceivedFrame(NamedTuple):
    received_ns: int
    frame: Frame


class FrameCompactor:
    """Each method returns the frames that are now to be written, in order."""

    def __init__(self, lead_s: float) -> None:
        self.lead_s = lead_s
        self._held: deque[tuple[int, Frame, Frame | None]] = deque()
        self._windows: deque[range] = deque(maxlen=_QUESTIONS_KEPT)
        self._speaking_since_ns: int | None = None
        self._last_ns = -_SMALL_SLOT_NS

    def add_frame(self, frame: Frame, received_ns: int) -> list[ReceivedFrame]:
        stamp_ns, small = frame.stamp_ns, None
        if stamp_ns // FRAME_SLOT_NS == self._last_ns // FRAME_SLOT_NS:
            return []
        if stamp_ns // _SMALL_SLOT_NS != self._last_ns // _SMALL_SLOT_NS:
            # Now, and not when a question ends and the model needs the processor.
            with suppress(InputError):
                small = images.thumbnail_frame(frame, _SMALL_PX, _SMALL_QUALITY)
        self._last_ns = stamp_ns
        self._held.append((received_ns, frame, small))
        earliest_ns = min(stamp_ns - _HEARD_WITHIN_NS, self._speaking_since_ns or stamp_ns)
        return self._release(earliest_ns - to_ns(self.lead_s))

    def hear(self, hearing: Hearing) -> None:
        goes_on = hearing.state is not HearingState.NO_QUESTION
        self._speaking_since_ns = hearing.utterance.start_ns if goes_on else None

    def add_question(self, asked: Utterance) -> list[ReceivedFrame]:
        if asked.start_ns == self._speaking_since_ns:
            self._speaking_since_ns = None
        start_ns = asked.start_ns - to_ns(self.lead_s) - FRAME_SLOT_NS
        self._windows.append(range(start_ns, asked.end_ns + FRAME_SLOT_NS))
        return self._release(asked.end_ns)

    def flush(self) -> list[ReceivedFrame]:
        return [kept for _ in range(len(self._held)) if (kept := self._take())]

    def _release(self, before_ns: int) -> list[ReceivedFrame]:
        released = []
        while self._held and (
            self._held[0][1].stamp_ns < before_ns or len(self._held) > _MOST_HELD
        ):
            released.append(self._take())
        return list(filter(None, released))

    def _take(self) -> ReceivedFrame | None:
        received_ns, frame, small = self._held.popleft()
        chosen = frame if any(frame.stamp_ns in each for each in self._windows) else small
        return ReceivedFrame(received_ns, chosen) if chosen else None
