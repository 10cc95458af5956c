"""Measures the wearer's wait: from the end of a question to the first word of its answer."""

from bisect import bisect_left
from collections import defaultdict, deque
from dataclasses import replace
from typing import NamedTuple

from gaze_core.clock import to_ns
from gaze_core.records import Answer, Status, Utterance

_RESOLUTION_NS = to_ns(0.01)
_MAX_ARRIVALS = 12_000
"""Two minutes at that resolution, which is far longer than transcription can lag."""
_CLOCK_STEP_NS = to_ns(0.5)
_MAX_TRANSPORT_DELAY_NS = to_ns(5.0)


class _Arrival(NamedTuple):
    stamp_ns: int
    arrived_ns: int


class FirstWordTimer:
    """Adds `timings_ms["first_word"]` to answers. Every `now_ns` is this machine's wall clock.

    A live headset's stamps are on that clock, so the wait counts from the question's end stamp.
    A replay's stamps are not. There, the question ended when the frames or gaze first reached
    that stamp. Either way, the wait includes endpointing, transcription and queueing.
    """

    def __init__(self) -> None:
        self._arrivals: defaultdict[str, deque[_Arrival]] = defaultdict(
            lambda: deque(maxlen=_MAX_ARRIVALS)
        )
        self._typed_at_ns: dict[Utterance, int] = {}
        self._ended_at_ns: dict[str, int] = {}
        self._first_word_ms: dict[str, float] = {}

    def add_arrival(self, stream: str, stamp_ns: int, now_ns: int) -> None:
        """Record that a stream has reached `stamp_ns`."""
        arrivals = self._arrivals[stream]
        if arrivals and stamp_ns < arrivals[-1].stamp_ns - _CLOCK_STEP_NS:
            arrivals.clear()
        if not arrivals or stamp_ns >= arrivals[-1].stamp_ns + _RESOLUTION_NS:
            arrivals.append(_Arrival(stamp_ns, now_ns))

    def add_typed(self, utterance: Utterance, now_ns: int) -> None:
        """Record a typed question, which ends now even if the streams have stalled."""
        self._typed_at_ns[utterance] = now_ns

    def start(self, query_id: str, utterance: Utterance, now_ns: int) -> None:
        """Start timing a question whose utterance has just arrived."""
        typed_at_ns = self._typed_at_ns.pop(utterance, None)
        self._ended_at_ns[query_id] = typed_at_ns or self._on_our_clock(utterance.end_ns, now_ns)

    def timed(self, answer: Answer, now_ns: int) -> Answer:
        """Return a partial or final answer with its wait, once it has had any text."""
        query_id = answer.query_id
        if answer.text and query_id in self._ended_at_ns:
            self._first_word_ms[query_id] = (now_ns - self._ended_at_ns.pop(query_id)) / 10**6
        wait_ms = self._first_word_ms.get(query_id)
        if answer.status is not Status.PARTIAL:
            self._ended_at_ns.pop(query_id, None)
            self._first_word_ms.pop(query_id, None)
        if wait_ms is None:
            return answer
        return replace(answer, timings_ms=answer.timings_ms | {"first_word": wait_ms})

    def _on_our_clock(self, stamp_ns: int, now_ns: int) -> int:
        reached_ns = now_ns
        for arrivals in self._arrivals.values():
            index = bisect_left(arrivals, stamp_ns, key=lambda arrival: arrival.stamp_ns)
            if index < len(arrivals):
                reached_ns = min(reached_ns, arrivals[index].arrived_ns)
        is_our_clock = 0 <= reached_ns - stamp_ns < _MAX_TRANSPORT_DELAY_NS
        return stamp_ns if is_our_clock else reached_ns
