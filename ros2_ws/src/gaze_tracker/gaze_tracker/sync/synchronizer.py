"""Buffers frames and gaze, and closes each question's window once both have passed its end.

`message_filters` pairs single messages and cannot window a span, hence buffers of our own.
A query depends only on what was captured, never on the order or the time of its arrival.
"""

from dataclasses import dataclass, replace
from functools import partial

from gaze_core.camera import Camera
from gaze_core.clock import to_ns
from gaze_core.records import Frame, GazeSample, Query, Utterance
from gaze_tracker.queries import QueryBuilder
from gaze_tracker.sync.follow_ups import follow_up
from gaze_tracker.sync.provisional_queries import ProvisionalQueries
from gaze_tracker.sync.stream_buffer import R, StreamBuffer

FRAME_SLOT_NS = 100_000_000
"""Only the first frame of each such slot is kept: ten a second are plenty to choose from."""

_GAZE_SLOT_NS = 2_000_000
"""Likewise for a tracker above 500 Hz, so that no rate of gaze can swell the buffer."""

_MAX_WAITS = 10
"""A stream that keeps coming but stays behind is given this many times `patience_s`."""


@dataclass
class _Waiting:
    utterance: Utterance
    since_ns: int | None = None


class Synchronizer:
    """Every `add_…`, `tick` and `flush` returns the queries that it completed, in order asked."""

    def __init__(self, builder: QueryBuilder, headset: str = "", asked: int = 0) -> None:
        """Queries are numbered in the order of their utterances, from `asked` + 1."""
        self._headset = headset
        self._frames: StreamBuffer[Frame] = StreamBuffer(FRAME_SLOT_NS)
        self._gaze: StreamBuffer[GazeSample] = StreamBuffer(_GAZE_SLOT_NS)
        self._streams: dict[str, StreamBuffer[Frame] | StreamBuffer[GazeSample]] = {
            "frames": self._frames,
            "gaze": self._gaze,
        }
        self._waiting: list[_Waiting] = []
        self._asked = asked
        self.camera: Camera | None = None
        self.begin(builder)

    def begin(self, builder: QueryBuilder) -> None:
        """From now on queries are built so, and none follows up an earlier one."""
        self._builder, self._settings = builder, builder.window
        self._last: Query | None = None
        self.provisional_queries = ProvisionalQueries(
            builder, partial(self._query, ""), self._has_passed
        )

    def add_frame(self, frame: Frame) -> list[Query]:
        return self._add(self._frames, frame)

    def add_gaze(self, sample: GazeSample) -> list[Query]:
        return self._add(self._gaze, sample)

    def add_utterance(self, utterance: Utterance) -> list[Query]:
        self.provisional_queries.asked(utterance)
        self._waiting.append(_Waiting(utterance))
        return self._close_ready()

    def typed(self, text: str) -> Utterance:
        """A typed question as an utterance that ends with the newest thing captured."""
        end_ns = max(stream.newest_ns or 0 for stream in self._streams.values())
        return Utterance(end_ns - to_ns(self._settings.typed_s), end_ns, text)

    def tick(self, now_ns: int) -> list[Query]:
        """Give up on streams that have gone quiet. `now_ns` is from any steady clock."""
        for stream in self._streams.values():
            if stream.advanced:
                stream.advanced, stream.advanced_at_ns = False, now_ns
        for waiting in self._waiting:
            if waiting.since_ns is None:
                waiting.since_ns = now_ns
        return self._close_ready(now_ns)

    def flush(self) -> list[Query]:
        """Close every window: the streams have ended."""
        return [self._close() for _ in range(len(self._waiting))]

    def _add(self, stream: StreamBuffer[R], record: R) -> list[Query]:
        history_ns = to_ns(self._settings.history_s)
        stream.add(record, to_ns(self._settings.reorder_s), history_ns)
        queries = self._close_ready()
        newest_ns = stream.newest_ns or 0
        starts_ns = [newest_ns, *(each.utterance.start_ns for each in self._waiting)]
        stream.forget_before(max(min(starts_ns), newest_ns - history_ns) - history_ns)
        return queries

    def _close_ready(self, now_ns: int | None = None) -> list[Query]:
        queries = []
        while self._waiting and self._is_ready(self._waiting[0], now_ns):
            queries.append(self._close())
        return queries

    def _is_ready(self, waiting: _Waiting, now_ns: int | None) -> bool:
        settled_ns = waiting.utterance.end_ns + to_ns(self._settings.reorder_s)
        behind = [each for each in self._streams.values() if not each.has_passed(settled_ns)]
        if not behind:
            return True
        if now_ns is None or waiting.since_ns is None:
            return False
        patience_ns = to_ns(self._settings.patience_s)
        heard_ns = max(waiting.since_ns, *(each.advanced_at_ns for each in behind))
        return now_ns >= min(heard_ns + patience_ns, waiting.since_ns + _MAX_WAITS * patience_ns)

    def _close(self) -> Query:
        utterance = self._waiting.pop(0).utterance
        self._asked += 1
        self._last = self._query(f"q{self._asked}", utterance)
        return self._last

    def _has_passed(self, stamp_ns: int) -> bool:
        settled_ns = stamp_ns + to_ns(self._settings.reorder_s)
        return self._gaze.has_passed(settled_ns) and self._frames.has_passed(settled_ns)

    def _query(self, query_id: str, utterance: Utterance) -> Query:
        again = follow_up(query_id, utterance, self._last, self._settings.follow_up_s)
        return again or self._afresh(query_id, utterance)

    def _afresh(self, query_id: str, utterance: Utterance) -> Query:
        if drafted := self.provisional_queries.take_draft(utterance):
            return replace(drafted, id=query_id)
        start_ns, end_ns = self._builder.span_ns(utterance)
        older = self._frames.between(start_ns - to_ns(self._settings.stale_s), end_ns)
        frames = self._frames.between(start_ns, end_ns) or older[-1:]
        gaze = self._gaze.between(start_ns, end_ns)
        focus = self.provisional_queries.focus_of(utterance)
        query = self._builder.build(query_id, utterance, frames, gaze, self.camera, focus)
        nearly_ns = end_ns - FRAME_SLOT_NS
        late = tuple(name for name, each in self._streams.items() if not each.has_passed(nearly_ns))
        stepped = any(each.stepped_near(start_ns, end_ns) for each in self._streams.values())
        return replace(query, late_streams=late, clock_stepped=stepped, headset=self._headset)
