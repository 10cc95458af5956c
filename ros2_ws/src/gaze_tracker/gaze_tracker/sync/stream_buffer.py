"""The recent past of one stream, in order of capture, through jumps of its source's clock."""

from bisect import bisect_left, bisect_right
from typing import Generic, TypeVar

from gaze_core.clock import to_ns
from gaze_core.records import Frame, GazeSample

R = TypeVar("R", Frame, GazeSample)

_LEAST_STEP_NS = to_ns(0.1)
"""Beyond the allowed reordering. Setting a clock right moves it by less, and does no harm."""
_MOST_LAG_NS = to_ns(1.0)
"""A question that ends further ahead of a stream than this was asked before its step back."""
_SETTLED_NS = to_ns(5.0)
"""By now, questions asked before a step have been transcribed."""


class StreamBuffer(Generic[R]):
    """It keeps the first record of each slot.

    A jump is believed once a second record confirms it, so one stray stamp costs nothing. After a
    step back, as when a bag loops, the records from before it serve the questions from before it.
    """

    def __init__(self, slot_ns: int) -> None:
        self._slot_ns = slot_ns
        self._records: list[R] = []
        self._before_step: list[R] = []
        self._stray: R | None = None
        self._stepped_to_ns: int | None = None
        self.newest_ns: int | None = None
        self.advanced = False
        self.advanced_at_ns = 0

    def add(self, record: R, reorder_ns: int, history_ns: int) -> None:
        stray, self._stray = self._stray, None
        ahead_ns = 0 if self.newest_ns is None else record.stamp_ns - self.newest_ns
        if not -(reorder_ns + _LEAST_STEP_NS) <= ahead_ns <= history_ns:
            if not stray or not -reorder_ns <= record.stamp_ns - stray.stamp_ns <= history_ns:
                self._stray = record
                return
            if ahead_ns < 0:
                self._before_step, self._records = self._records, []
                self._stepped_to_ns, self.newest_ns = stray.stamp_ns, None
            self._insert(stray)
        self._insert(record)

    def forget_before(self, stamp_ns: int) -> None:
        del self._records[: bisect_left(self._records, stamp_ns, key=_stamp)]
        if (self.newest_ns or 0) > (self._stepped_to_ns or 0) + 2 * _SETTLED_NS:
            self._before_step = []

    def between(self, start_ns: int, end_ns: int) -> list[R]:
        records = self._before_step if self._is_before_step(end_ns) else self._records
        low = bisect_left(records, start_ns, key=_stamp)
        return records[low : bisect_right(records, end_ns, key=_stamp)]

    def has_passed(self, stamp_ns: int) -> bool:
        filter_chunk = self.newest_ns is not None and self.newest_ns >= stamp_ns
        return filter_chunk or self._is_before_step(stamp_ns)

    def stepped_near(self, start_ns: int, end_ns: int) -> bool:
        """Whether the span's stamps could as well be from before a step as from after it."""
        if self._stepped_to_ns is None or self._is_before_step(end_ns):
            return False
        return start_ns - _SETTLED_NS < self._stepped_to_ns <= end_ns

    def _is_before_step(self, stamp_ns: int) -> bool:
        before = self._before_step
        if not before or not before[0].stamp_ns <= stamp_ns <= before[-1].stamp_ns + _MOST_LAG_NS:
            return False
        return not (self._stepped_to_ns or 0) <= stamp_ns <= (self.newest_ns or 0) + _MOST_LAG_NS

    def _insert(self, record: R) -> None:
        if self.newest_ns is None or record.stamp_ns > self.newest_ns:
            self.newest_ns, self.advanced = record.stamp_ns, True
        records, slot = self._records, record.stamp_ns // self._slot_ns
        at = bisect_left(records, slot * self._slot_ns, key=_stamp)
        if at == len(records) or records[at].stamp_ns // self._slot_ns != slot:
            records.insert(at, record)
        elif record.stamp_ns < records[at].stamp_ns:
            records[at] = record


def _stamp(record: Frame | GazeSample) -> int:
    return record.stamp_ns
