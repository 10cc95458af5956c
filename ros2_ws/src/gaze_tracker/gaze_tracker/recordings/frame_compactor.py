"""Chooses the frames of a compact recording: originals during questions, and thumbnails elsewhere.

Questions therefore replay to the same pixels. Each frame is buffered until it is known whether it
belongs to a question.
"""

from collections import deque
from contextlib import suppress
from typing import NamedTuple

from gaze_core import images
from gaze_core.clock import to_ns
from gaze_core.errors import InputError
from gaze_core.records import Frame, Hearing, HearingState, Utterance
from gaze_tracker.sync.synchronizer import FRAME_SLOT_NS

_THUMBNAIL_PX, _THUMBNAIL_QUALITY, _THUMBNAIL_SLOT_NS = 640, 60, 2 * FRAME_SLOT_NS
_MAX_DETECTION_DELAY_NS = to_ns(6.0)
"""The longest time from a question's start to the first message about it, on a busy machine."""
_MAX_BUFFERED_FRAMES = 500
_MAX_QUESTION_WINDOWS = 16


class ReceivedFrame(NamedTuple):
    """A frame to write, with the time at which the recorder received it."""

    received_ns: int
    frame: Frame


class _BufferedFrame(NamedTuple):
    received_ns: int
    original: Frame
    thumbnail: Frame | None


class FrameCompactor:
    """`add_frame`, `add_question` and `flush` return the frames to write now, in order.

    `lead_s` must equal the synchronizer's setting of that name.
    """

    def __init__(self, lead_s: float) -> None:
        self.lead_s = lead_s
        self._buffer: deque[_BufferedFrame] = deque()
        self._question_windows: deque[range] = deque(maxlen=_MAX_QUESTION_WINDOWS)
        self._speaking_since_ns: int | None = None
        self._last_ns = -_THUMBNAIL_SLOT_NS

    def add_frame(self, frame: Frame, received_ns: int) -> list[ReceivedFrame]:
        """Buffer a frame. Like the synchronizer, keep only the first in each `FRAME_SLOT_NS`."""
        stamp_ns, thumbnail = frame.stamp_ns, None
        if stamp_ns // FRAME_SLOT_NS == self._last_ns // FRAME_SLOT_NS:
            return []
        if stamp_ns // _THUMBNAIL_SLOT_NS != self._last_ns // _THUMBNAIL_SLOT_NS:
            # Made now, because a question's end releases many frames while the model needs the CPU.
            with suppress(InputError):
                thumbnail = images.thumbnail_frame(frame, _THUMBNAIL_PX, _THUMBNAIL_QUALITY)
        self._last_ns = stamp_ns
        self._buffer.append(_BufferedFrame(received_ns, frame, thumbnail))
        earliest_ns = min(stamp_ns - _MAX_DETECTION_DELAY_NS, self._speaking_since_ns or stamp_ns)
        return self._release(earliest_ns - to_ns(self.lead_s))

    def add_hearing(self, hearing: Hearing) -> None:
        """Keep frames buffered for as long as speech in progress may become a question."""
        may_be_question = hearing.state is not HearingState.NO_QUESTION
        self._speaking_since_ns = hearing.utterance.start_ns if may_be_question else None

    def add_question(self, question: Utterance) -> list[ReceivedFrame]:
        """Mark the frames in the question's window to be written unchanged."""
        if question.start_ns == self._speaking_since_ns:
            self._speaking_since_ns = None
        start_ns = question.start_ns - to_ns(self.lead_s) - FRAME_SLOT_NS
        self._question_windows.append(range(start_ns, question.end_ns + FRAME_SLOT_NS))
        return self._release(question.end_ns)

    def flush(self) -> list[ReceivedFrame]:
        """Release all buffered frames, as at the end of the recording."""
        return [frame for _ in range(len(self._buffer)) if (frame := self._pop())]

    def _release(self, before_ns: int) -> list[ReceivedFrame]:
        released = []
        while self._buffer and (
            self._buffer[0].original.stamp_ns < before_ns
            or len(self._buffer) > _MAX_BUFFERED_FRAMES
        ):
            released.append(self._pop())
        return list(filter(None, released))

    def _pop(self) -> ReceivedFrame | None:
        received_ns, original, thumbnail = self._buffer.popleft()
        in_question = any(original.stamp_ns in window for window in self._question_windows)
        frame = original if in_question else thumbnail
        return ReceivedFrame(received_ns, frame) if frame else None
