"""Working on a question that is still being spoken. Only the model's caches are changed."""

import time
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from threading import Condition, Thread

from gaze_core.errors import InputError
from gaze_core.language import asks_to_read, is_about_the_scene
from gaze_core.outcomes import unanswerable
from gaze_core.records import Query
from gaze_vlm.cancellation import WorkCancelledError, check
from gaze_vlm.methods import model_input
from gaze_vlm.models.interface import Model
from gaze_vlm.settings import MethodSettings

TOKENS_AHEAD = 3
"""Enough for a first word."""


class WorkAheadScheduler:
    """It owns the model's time: a guess gets it only while no real question wants it."""

    def __init__(self, model: Model, method: MethodSettings) -> None:
        self.model, self.method = model, method
        self._changed = Condition()
        self._next: Query | None = None
        self._wanted: Hashable = None
        self._questions = 0
        self._working = self._closed = False
        self._spent_ms = 0.0
        self._thread = Thread(target=self._work, daemon=True)
        self._thread.start()

    def guess(self, query: Query) -> None:
        """It replaces any earlier guess. Work on other views is dropped."""
        # GazeVLM's region moves with every sample, so it is not known until the words are.
        too_early = self.method.method in ("roi", "two_scale") and not query.utterance.words
        with self._changed:
            self._next = None if too_early or unanswerable(query) else query
            if not self._questions:
                self._wanted = _sight(query)
            self._changed.notify_all()

    @contextmanager
    def turn(self, query: Query) -> Iterator[dict[str, float]]:
        """The model, for a real question.

        It gives the milliseconds `waited` for it, and `ahead_spent` on guesses since the last.
        """
        started = time.perf_counter()
        with self._changed:
            self._questions += 1
            self._wanted = _sight(query)
            if self._next and self._next.utterance.start_ns <= query.utterance.start_ns:
                self._next = None
            self._changed.wait_for(lambda: not self._working)
            self._working = True
            spent_ms, self._spent_ms = self._spent_ms, 0.0
        try:
            yield {"waited": (time.perf_counter() - started) * 1000, "ahead_spent": spent_ms}
        finally:
            with self._changed:
                self._working, self._questions = False, self._questions - 1
                self._changed.notify_all()

    def close(self) -> None:
        """It returns once the model is at rest."""
        with self._changed:
            self._closed, self._wanted = True, None
            self._changed.notify_all()
            self._changed.wait_for(lambda: not self._working)
        self._thread.join()

    def _work(self) -> None:
        while query := self._take():
            started = time.perf_counter()
            try:
                self._prepare(query)
            finally:
                with self._changed:
                    self._working = False
                    self._spent_ms += (time.perf_counter() - started) * 1000
                    self._changed.notify_all()

    def _take(self) -> Query | None:
        with self._changed:
            self._changed.wait_for(
                lambda: self._closed or (self._next and not (self._questions or self._working))
            )
            if self._closed or not (query := self._next):
                return None
            self._next, self._wanted, self._working = None, _sight(query), True
            return query

    def _prepare(self, query: Query) -> None:
        sight = _sight(query)

        def dropped() -> bool:
            return self._wanted != sight

        def overtaken() -> bool:
            return bool(self._next or self._questions) or dropped()

        # A fault is left for the real question to meet and report.
        with suppress(WorkCancelledError, InputError, RuntimeError, MemoryError, ValueError):
            given = model_input(query, self.method, self.model.preset)
            check(dropped)
            self.model.prepare(given, 0, dropped)
            self.model.prepare(given, TOKENS_AHEAD, overtaken)


def _sight(query: Query) -> Hashable:
    """Queries with the same sight are likely to be shown the same views."""
    if unanswerable(query):
        return None
    text = query.utterance.text
    objects = query.focus, query.referents
    return query.keyframe.frame.stamp_ns, objects, asks_to_read(text), is_about_the_scene(text)
