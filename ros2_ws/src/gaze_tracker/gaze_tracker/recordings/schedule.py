"""The order and the times at which a replay publishes a recording's records."""

from collections.abc import Iterable, Iterator

from gaze_core.clock import to_ns
from gaze_core.recording import Recording
from gaze_core.records import AudioChunk, Depth, Frame, GazeSample, Query, Utterance
from gaze_tracker.recordings.bag_reader import BagRecording

Record = Frame | GazeSample | AudioChunk | Depth | Utterance | Query

_DEPTH_LEAD_NS = to_ns(10.0)
"""No query waits for depth, so that is played early enough for a fast replay too."""


def depth_of(recording: Recording) -> Iterator[Depth]:
    return recording.depth() if isinstance(recording, BagRecording) else iter(())


def available_at_ns(record: Record) -> int:
    """When a live rig would have published the record: audio and questions once they end."""
    if isinstance(record, Depth):
        return record.stamp_ns - _DEPTH_LEAD_NS
    if isinstance(record, Query):
        return record.utterance.end_ns
    return record.end_ns if isinstance(record, AudioChunk | Utterance) else record.stamp_ns


class Schedule:
    """Merges a recording's streams and its questions, reading each stream lazily."""

    def __init__(self, recording: Recording, questions: Iterable[Utterance | Query]) -> None:
        self._upcoming: dict[Iterator[Record], Record] = {}
        sensors = recording.frames(), recording.gaze(), recording.audio(), depth_of(recording)
        for stream in (*sensors, iter(questions)):
            self._advance(stream)
        self._last_read: Iterator[Record] | None = None

    def next_due_ns(self) -> int | None:
        """When the next record is due, or None at the end."""
        if stream := self._last_read:
            self._last_read = None
            self._advance(stream)
        if all(isinstance(record, Utterance | Query) for record in self._upcoming.values()):
            # Questions timed after the recording's end need not be waited for.
            return 0 if self._upcoming else None
        return min(map(available_at_ns, self._upcoming.values()))

    def pop(self) -> Record:
        """Remove and return the next record. Call `next_due_ns` before each call of this."""
        self._last_read = min(self._upcoming, key=lambda s: available_at_ns(self._upcoming[s]))
        return self._upcoming.pop(self._last_read)

    def _advance(self, stream: Iterator[Record]) -> None:
        if (record := next(stream, None)) is not None:
            self._upcoming[stream] = record
