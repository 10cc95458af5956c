"""Buffers frames and gaze, and builds a question's query once both streams have reached its end.

`message_filters` pairs single messages and cannot select a time window, so it is not used here.
A query depends only on the captured data, never on the order or time of its arrival.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from gaze_core.camera import Camera, camera_for
from gaze_core.clock import to_ns
from gaze_core.nlu import Act, Intent, Reference
from gaze_core.records import Frame, GazeSample, Query, Utterance
from gaze_tracker.queries import QueryBuilder
from gaze_tracker.sync.dwells import DwellDetector, GazedFrame
from gaze_tracker.sync.look_back import Dwell, earlier_dwell
from gaze_tracker.sync.provisional_queries import ProvisionalQueries
from gaze_tracker.sync.scene_views import SceneViewTracker
from gaze_tracker.sync.stream_buffer import R, StreamBuffer

FRAME_SLOT_NS = 100_000_000
"""One frame is kept per slot: 10 Hz is enough for choosing keyframes and tracking the head."""

_GAZE_SLOT_NS = 2_000_000
"""Gaze is thinned to 500 Hz, which bounds the buffer's size for any tracker."""

_LOOK_BACK_NS = to_ns(2.0)
"""A question about an earlier dwell uses at most this much of its end."""

_MAX_PATIENCE_FACTOR = 10
"""A stream that keeps arriving but lags is waited for up to this many times `patience_s`."""


@dataclass
class _PendingQuestion:
    id: str
    utterance: Utterance
    recorded: Query | None
    waiting_since_ns: int | None = None


class _Window(NamedTuple):
    """What a query is built from. `timing` is the utterance, or the earlier dwell that it means."""

    timing: Utterance
    frames: list[Frame]
    gaze: list[GazeSample]


class Synchronizer:
    """Turns utterances into queries.

    Each `add_*` method, `tick` and `flush` return the queries completed, in the order asked.
    """

    def __init__(self, builder: QueryBuilder, headset: str = "", question_count: int = 0) -> None:
        """Queries are numbered in the order of their utterances, after `question_count`."""
        self._headset = headset
        self._frames: StreamBuffer[Frame] = StreamBuffer(FRAME_SLOT_NS)
        self._gaze: StreamBuffer[GazeSample] = StreamBuffer(_GAZE_SLOT_NS)
        self._streams: dict[str, StreamBuffer[Frame] | StreamBuffer[GazeSample]] = {
            "frames": self._frames,
            "gaze": self._gaze,
        }
        self._pending: list[_PendingQuestion] = []
        self._offered: list[Query] = []
        self.question_count = question_count
        self.camera: Camera | None = None
        self.scene_views = SceneViewTracker(self._frames, self._gaze, self._camera_of)
        self.scene_views.on_settled, self._dwells = self._on_settled, DwellDetector()
        self.on_look: Callable[[Query], None] | None = None
        """Called with a query without words for each look that lasts."""
        self.reconfigure(builder)

    def reconfigure(self, builder: QueryBuilder) -> None:
        """Build later queries with `builder`. The next question starts a conversation."""
        self._builder, self._settings = builder, builder.window
        self._settings_json = builder.settings_json()
        self._last_question: Utterance | None = None
        self.provisional_queries = ProvisionalQueries(self._build, self._both_reached)

    def start_trial(self, now_ns: int) -> None:
        """Forget all but the last `lead_s`, so that no query shows what a study does not record.

        `now_ns` comes from a monotonic clock, and tells how long the streams have been silent.
        """
        streams = self._streams.values()
        for stream in streams:
            stream.tick(now_ns)
        stamps_now_ns = [
            stream.newest_ns + now_ns - stream.last_advance_ns
            for stream in streams
            if stream.newest_ns is not None
        ]
        lead_start_ns = max(stamps_now_ns, default=0) - to_ns(self._settings.lead_s)
        for stream in streams:
            stream.forget_before(lead_start_ns)
        self.scene_views.forget_before(lead_start_ns)
        self._dwells = DwellDetector()

    @property
    def next_question_id(self) -> str:
        """The id that the next utterance will get."""
        return f"q{self.question_count + 1}"

    def read(self, text: str) -> Intent:
        return self._builder.read(text)

    def add_frame(self, frame: Frame) -> list[Query]:
        return self._add(self._frames, frame)

    def add_gaze(self, sample: GazeSample) -> list[Query]:
        return self._add(self._gaze, sample)

    def offer_recorded(self, query: Query) -> None:
        """Offer a bag's query for an utterance that is about to be added.

        It is used if it was built with the settings in force. Building it again could give another
        query, because a bag need not hold everything that the live synchronizer had seen.
        """
        self._offered.append(query)

    def add_utterance(self, utterance: Utterance) -> list[Query]:
        self.provisional_queries.end_speech(utterance)
        is_offered = self._offered and self._offered[0].utterance == utterance
        recorded = self._offered.pop(0) if is_offered else None
        self._pending.append(_PendingQuestion(self.next_question_id, utterance, recorded))
        self.question_count += 1
        return self._complete_ready()

    def typed_utterance(self, text: str) -> Utterance:
        """Make an utterance of a typed question, ending at the newest frame or gaze sample."""
        end_ns = max(stream.newest_ns or 0 for stream in self._streams.values())
        return Utterance(end_ns - to_ns(self._settings.typed_s), end_ns, text)

    def tick(self, now_ns: int) -> list[Query]:
        """Stop waiting for streams that have stalled. `now_ns` comes from a monotonic clock."""
        for stream in self._streams.values():
            stream.tick(now_ns)
        for pending in self._pending:
            if pending.waiting_since_ns is None:
                pending.waiting_since_ns = now_ns
        return self._complete_ready(now_ns)

    def flush(self) -> list[Query]:
        """Complete every pending question with the data so far, as at the end of a recording."""
        return [self._complete_next() for _ in range(len(self._pending))]

    def _add(self, stream: StreamBuffer[R], record: R) -> list[Query]:
        history_ns = to_ns(self._settings.history_s)
        stream.add(record, reorder_ns := to_ns(self._settings.reorder_s), history_ns)
        if self._frames.newest_ns is not None and self._gaze.newest_ns is not None:
            complete_ns = min(self._frames.newest_ns, self._gaze.newest_ns) - reorder_ns
            self.scene_views.advance(complete_ns, history_ns)
        queries = self._complete_ready()
        newest_ns = stream.newest_ns or 0
        starts_ns = [newest_ns, *(pending.utterance.start_ns for pending in self._pending)]
        stream.drop_before(max(min(starts_ns), newest_ns - history_ns) - history_ns)
        return queries

    def _on_settled(self, now: GazedFrame, camera: Camera) -> None:
        if self.on_look and (look := self._dwells.add(now, camera)):
            stamp_ns = look.frame.stamp_ns
            views = self.scene_views.views_for(Utterance(stamp_ns, now.frame.stamp_ns, ""))
            silence, gaze = Utterance(stamp_ns, stamp_ns, ""), [GazeSample(stamp_ns, *look.point)]
            self.on_look(self._builder.build("", silence, [look.frame], gaze, self.camera, views))

    def _camera_of(self, frame: Frame) -> Camera:
        return camera_for(self._builder.camera, frame.width_px, frame.height_px, self.camera)

    def _complete_ready(self, now_ns: int | None = None) -> list[Query]:
        queries = []
        while self._pending and self._is_ready(self._pending[0], now_ns):
            queries.append(self._complete_next())
        return queries

    def _is_ready(self, pending: _PendingQuestion, now_ns: int | None) -> bool:
        complete_ns = pending.utterance.end_ns + to_ns(self._settings.reorder_s)
        streams = self._streams.values()
        lagging = [stream for stream in streams if not stream.has_reached(complete_ns)]
        if not lagging:
            return True
        if now_ns is None or pending.waiting_since_ns is None:
            return False
        patience_ns = to_ns(self._settings.patience_s)
        progress_ns = max(pending.waiting_since_ns, *(stream.last_advance_ns for stream in lagging))
        deadline_ns = pending.waiting_since_ns + _MAX_PATIENCE_FACTOR * patience_ns
        return now_ns >= min(progress_ns + patience_ns, deadline_ns)

    def _complete_next(self) -> Query:
        question = self._pending.pop(0)
        utterance = question.utterance
        recorded = question.recorded
        if recorded and recorded.settings == self._settings_json:
            used_frames = self._used_frames(utterance, self._window(utterance, recorded.intent))
            query = replace(recorded, headset=self._headset, used_frames=used_frames)
        else:
            if recorded and self._also_starts_conversation(recorded):
                self._last_question = None
            query = self.provisional_queries.take_draft(utterance) or self._build(utterance)
            query = replace(query, starts_conversation=self._starts_conversation(utterance))
        is_chatter = query.intent.act is Act.CHATTER and utterance.may_be_overheard
        if not (is_chatter or query.intent.act is Act.ACKNOWLEDGE or self._is_idle_reply(query)):
            self._last_question = utterance
        return replace(query, id=question.id, settings=self._settings_json)

    def _is_idle_reply(self, query: Query) -> bool:
        """A yes or a no begins no conversation."""
        return query.starts_conversation and query.intent.act in (Act.ACCEPT, Act.REJECT)

    def _also_starts_conversation(self, recorded: Query) -> bool:
        """Whether it began a conversation for a reason that still holds, such as a new trial."""
        if not recorded.starts_conversation:
            return False
        return bool(json.loads(recorded.settings)["follow_up_s"] >= self._settings.follow_up_s)

    def _both_reached(self, stamp_ns: int) -> bool:
        complete_ns = stamp_ns + to_ns(self._settings.reorder_s)
        return self._gaze.has_reached(complete_ns) and self._frames.has_reached(complete_ns)

    def _starts_conversation(self, utterance: Utterance) -> bool:
        if not (last := self._last_question) or utterance.start_ns < last.start_ns:
            return True
        return max(utterance.start_ns - last.end_ns, 0) >= to_ns(self._settings.follow_up_s)

    def _build(self, utterance: Utterance) -> Query:
        start_ns, end_ns = self._builder.span_ns(utterance)
        last_slot_ns = end_ns - FRAME_SLOT_NS
        late = tuple(
            name for name, stream in self._streams.items() if not stream.has_reached(last_slot_ns)
        )
        stepped = any(stream.stepped_near(start_ns, end_ns) for stream in self._streams.values())
        intent = self.read(utterance.text)
        timing, frames, gaze = window = self._window(utterance, intent)
        views = self.scene_views.views_for(timing)
        return replace(
            self._builder.build("", timing, frames, gaze, self.camera, views, intent),
            utterance=utterance,
            late_streams=late,
            clock_stepped=stepped,
            headset=self._headset,
            starts_conversation=self._starts_conversation(utterance),
            used_frames=self._used_frames(utterance, window),
        )

    def _window(self, utterance: Utterance, intent: Intent) -> _Window:
        timing, (start_ns, end_ns) = utterance, self._builder.span_ns(utterance)
        looks_back = intent.reference is Reference.EARLIER_LOOK
        if looks_back and (dwell := self._earlier_dwell(utterance)):
            start_ns, end_ns = max(dwell.start_ns, dwell.end_ns - _LOOK_BACK_NS), dwell.end_ns
            timing = Utterance(start_ns, end_ns, utterance.text)
        recent_frames = self._frames.between(start_ns - to_ns(self._settings.stale_s), end_ns)
        frames = self._frames.between(start_ns, end_ns) or recent_frames[-1:]
        return _Window(timing, frames, self._gaze.between(start_ns, end_ns))

    def _used_frames(self, utterance: Utterance, window: _Window) -> tuple[Frame, ...]:
        """The window's frames, and any later ones that were searched to find it."""
        if not window.frames:
            return ()
        return tuple(self._frames.between(window.frames[0].stamp_ns, utterance.end_ns))

    def _earlier_dwell(self, utterance: Utterance) -> Dwell | None:
        span_ns = utterance.start_ns - to_ns(self._settings.history_s), utterance.end_ns
        if not (frames := self._frames.between(*span_ns)):
            return None
        follow = partial(self._builder.follow_gaze, calibration=self.camera)
        return earlier_dwell(frames, self._gaze.between(*span_ns), utterance, follow)
