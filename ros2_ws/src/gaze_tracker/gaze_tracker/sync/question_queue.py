"""Puts queries to the VLM one at a time, and sees that each ends exactly once."""

from collections import deque

from gaze_core.clock import to_ns
from gaze_core.outcomes import answer_to, failure_of, unanswerable
from gaze_core.records import Answer, Failure, Query, Status
from gaze_tracker.settings import QueueSettings
from gaze_tracker.sync.follow_ups import with_parent_answer


class QuestionQueue:
    """Methods return the answers that are now final."""

    def __init__(self, settings: QueueSettings) -> None:
        self._settings = settings
        self._queue: deque[Query] = deque()
        self._turn_since_ns: int | None = None
        self._last: Answer | None = None
        self.asking: Query | None = None
        """The query that the VLM has been sent and has not ended."""

    def add(self, query: Query) -> list[Answer]:
        if failure := unanswerable(query):
            return [failure]
        if len(self._queue) >= self._settings.max_waiting:
            return [failure_of(query, Failure.BUSY, f"{len(self._queue)} questions were waiting.")]
        self._queue.append(query)
        return []

    def take_next(self) -> Query | None:
        """The query to send now, if the VLM is free and one waits."""
        if self.asking or not self._queue:
            return None
        self.asking = self._queue[0] = self.with_last_answer(self._queue[0])
        return self.asking

    def with_last_answer(self, query: Query) -> Query:
        return with_parent_answer(query, self._last)

    def requeue(self, query: Query) -> None:
        """The VLM is not active. The query keeps its place, and its deadline."""
        if self.asking is query:
            self.asking = None

    def finish(self, query: Query, answer: Answer) -> list[Answer]:
        """Nothing, if the query has already ended some other way."""
        if not self._queue or self._queue[0] is not query:
            return []
        self._queue.popleft()
        self._last = answer
        self.asking = self._turn_since_ns = None
        return [answer]

    def tick(self, now_ns: int) -> list[Answer]:
        if not self._queue:
            return []
        if self._turn_since_ns is None:
            self._turn_since_ns = now_ns
        seconds = self._settings.deadline_s
        if now_ns - self._turn_since_ns < to_ns(seconds):
            return []
        failure, detail = (
            (Failure.TIMEOUT, f"The model had not finished after {seconds:g} s.")
            if self.asking
            else (
                Failure.VLM_UNAVAILABLE,
                f"No active VLM node took the question in {seconds:g} s.",
            )
        )
        return self.finish(self._queue[0], failure_of(self._queue[0], failure, detail))

    def cancel_all(self) -> list[Answer]:
        cancelled = [answer_to(query, Status.CANCELLED) for query in self._queue]
        self._queue.clear()
        self.asking = self._turn_since_ns = None
        return cancelled
