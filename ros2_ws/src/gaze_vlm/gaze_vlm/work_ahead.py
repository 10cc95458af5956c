"""Speculative prefill while a question is still being spoken. It only fills caches."""

import time
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from threading import Condition, Thread

from gaze_core.errors import InputError
from gaze_core.language import asks_to_read, is_about_the_scene
from gaze_core.outcomes import unanswerable
from gaze_core.records import Query
from gaze_vlm.cancellation import WorkCancelledError, raise_if_cancelled
from gaze_vlm.methods import build_model_input, create_method
from gaze_vlm.models.interface import Model
from gaze_vlm.settings import MethodSettings

TOKENS_AHEAD = 3
"""How many reply tokens are generated ahead: enough for a first word."""


class WorkAheadScheduler:
    """Shares one model between questions and guesses, and gives questions priority.

    A guess is a provisional query, built from the partial transcript. A background thread prefills
    the model with the latest guess whenever no question is running or waiting.
    """

    def __init__(self, model: Model, method: MethodSettings) -> None:
        self.model, self.method = model, method
        self._works_ahead_of_words = create_method(method).works_ahead_of_words
        self._state_changed = Condition()
        self._pending_guess: Query | None = None
        self._wanted_views: Hashable = None
        self._open_questions = 0
        self._model_busy = self._closed = False
        self._spent_ms = 0.0
        self._thread = Thread(target=self._run, daemon=True)
        self._thread.start()

    def add_guess(self, query: Query) -> None:
        """Replace the pending guess, and cancel any work ahead that is on other views."""
        too_early = not (self._works_ahead_of_words or query.utterance.words)
        with self._state_changed:
            self._pending_guess = None if too_early or unanswerable(query) else query
            if not self._open_questions:
                self._wanted_views = _views_key(query)
            self._state_changed.notify_all()

    @contextmanager
    def acquire(self, query: Query) -> Iterator[dict[str, float]]:
        """Wait for the model, and hold it for a real question.

        Yields two timings in milliseconds: `waited` for the model, and `ahead_spent` on guesses
        since the previous question.
        """
        started_s = time.perf_counter()
        with self._state_changed:
            self._open_questions += 1
            self._wanted_views = _views_key(query)
            guess = self._pending_guess
            if guess and guess.utterance.start_ns <= query.utterance.start_ns:
                self._pending_guess = None
            self._state_changed.wait_for(lambda: not self._model_busy)
            self._model_busy = True
            spent_ms, self._spent_ms = self._spent_ms, 0.0
        try:
            yield {"waited": (time.perf_counter() - started_s) * 1000, "ahead_spent": spent_ms}
        finally:
            with self._state_changed:
                self._model_busy = False
                self._open_questions -= 1
                self._state_changed.notify_all()

    def close(self) -> None:
        """Cancel the work ahead, and wait until the model is idle."""
        with self._state_changed:
            self._closed, self._wanted_views = True, None
            self._state_changed.notify_all()
            self._state_changed.wait_for(lambda: not self._model_busy)
        self._thread.join()

    def _run(self) -> None:
        while guess := self._wait_for_guess():
            started_s = time.perf_counter()
            try:
                self._prefill(guess)
            finally:
                with self._state_changed:
                    self._model_busy = False
                    self._spent_ms += (time.perf_counter() - started_s) * 1000
                    self._state_changed.notify_all()

    def _wait_for_guess(self) -> Query | None:
        """Claim the model for the next guess. Returns None once the scheduler is closed."""

        def can_start() -> bool:
            return bool(self._pending_guess) and not (self._open_questions or self._model_busy)

        with self._state_changed:
            self._state_changed.wait_for(lambda: self._closed or can_start())
            if self._closed or not (guess := self._pending_guess):
                return None
            self._pending_guess, self._wanted_views = None, _views_key(guess)
            self._model_busy = True
            return guess

    def _prefill(self, guess: Query) -> None:
        views_key = _views_key(guess)

        def views_changed() -> bool:
            return self._wanted_views != views_key

        def superseded() -> bool:
            return bool(self._pending_guess or self._open_questions) or views_changed()

        # The real question will meet the same error, and report it.
        with suppress(WorkCancelledError, InputError, RuntimeError, MemoryError, ValueError):
            model_input = build_model_input(guess, self.method, self.model.preset)
            raise_if_cancelled(views_changed)
            # A newer query with the same views can still use them, but probably not these words.
            self.model.prefill(model_input, 0, views_changed)
            self.model.prefill(model_input, TOKENS_AHEAD, superseded)


def _views_key(query: Query) -> Hashable:
    """A cheap key that is equal for queries which will probably be shown the same views."""
    if unanswerable(query):
        return None
    text = query.utterance.text
    kind = asks_to_read(text), is_about_the_scene(text)
    return query.keyframe.frame.stamp_ns, query.focus, query.referents, kind
