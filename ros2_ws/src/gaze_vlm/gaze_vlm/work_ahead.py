"""Speculative work before a question has ended. It only fills caches."""

import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from threading import Condition, Thread

from gaze_core.errors import InputError
from gaze_core.outcomes import unanswerable
from gaze_core.records import Query, SceneView
from gaze_vlm.cancellation import WorkCancelledError, raise_if_cancelled
from gaze_vlm.dialogue import Conversation
from gaze_vlm.grounding.stage import prepare_view, scene_view_of
from gaze_vlm.methods import create_method
from gaze_vlm.models.interface import Model, NoModel
from gaze_vlm.settings import MethodSettings
from gaze_vlm.view_queue import SceneViewQueue

TOKENS_AHEAD = 3
"""How many reply tokens are generated ahead: enough for a first word."""
_QUESTION_ERRORS = InputError, RuntimeError, MemoryError, ValueError
"""Work ahead ignores these. The real question will meet the same error, and report it."""


class WorkAheadScheduler:
    """Shares one model between questions and work ahead, and gives questions priority.

    While no question is running or waiting, a background thread works on the latest guess, which is
    a provisional query. When there is none, it encodes scene views. `conversation` is the one that
    the guesses belong to.
    """

    def __init__(
        self, model: Model, method: MethodSettings, conversation: Conversation | None = None
    ) -> None:
        self.model, self.method = model, method
        self._conversation = conversation or Conversation(can_reply=False)
        self._method = create_method(method)
        self._state_changed = Condition()
        self._pending_guess: Query | None = None
        self._views = SceneViewQueue()
        self._wanted_views: Hashable = None
        self._open_questions = 0
        self._model_busy = self._closed = False
        self._spent_ms = 0.0
        self._thread = Thread(target=self._run, daemon=True)
        self._thread.start()

    def add_scene_view(self, view: SceneView) -> None:
        """Queue a view that gaze has settled on. It preempts an older view, but nothing else."""
        if self._method.uses_scene_views:
            with self._state_changed:
                self._views.add(view)
                self._state_changed.notify_all()

    def add_guess(self, query: Query) -> None:
        """Replace the pending guess, and cancel any work ahead that is on other views."""
        is_question, has_words = not unanswerable(query), bool(query.utterance.words)
        # Before the words are known, a mask on a scene view would only change with each fixation.
        is_view_only = self._method.uses_scene_views and not has_words
        is_in_time = has_words or (self._method.works_ahead_of_words and not is_view_only)
        with self._state_changed:
            self._pending_guess = query if is_question and is_in_time else None
            self._views.expected = scene_view_of(query) if is_question and is_view_only else None
            if not self._open_questions:
                self._wanted_views = self._views_key(query)
            self._state_changed.notify_all()

    @contextmanager
    def acquire(self, query: Query) -> Iterator[dict[str, float]]:
        """Wait for the model, and hold it for a real question.

        Yields two timings in milliseconds: `waited` for the model, and `ahead_spent` on work ahead
        since the previous question.
        """
        started_s = time.perf_counter()
        with self._state_changed:
            self._open_questions += 1
            self._wanted_views, self._views.expected = self._views_key(query), None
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
        while job := self._claim_next():
            started_s = time.perf_counter()
            try:
                with suppress(WorkCancelledError, *_QUESTION_ERRORS):
                    job()
            finally:
                with self._state_changed:
                    self._model_busy = False
                    self._spent_ms += (time.perf_counter() - started_s) * 1000
                    self._state_changed.notify_all()

    def _claim_next(self) -> Callable[[], None] | None:
        """Claim the model, and return the next job. None once closed."""

        def can_start() -> bool:
            is_free = not (self._open_questions or self._model_busy)
            return bool(self._pending_guess or self._views.first()) and is_free

        with self._state_changed:
            self._state_changed.wait_for(lambda: self._closed or can_start())
            if self._closed:
                return None
            guess, self._pending_guess, self._model_busy = self._pending_guess, None, True
            if guess:
                self._wanted_views = self._views_key(guess)
                return partial(self._work_on_guess, guess, self._wanted_views)
            view = self._views.first()
            return partial(self._encode_view, view) if view else None

    def _work_on_guess(self, guess: Query, views_key: Hashable) -> None:
        def views_changed() -> bool:
            return self._wanted_views != views_key

        def superseded() -> bool:
            return bool(self._pending_guess or self._open_questions) or views_changed()

        turn = self._conversation.understand(guess, self.method)
        if not turn.needs_model or isinstance(self.model, NoModel):
            return
        # A newer query with the same views can still use them, but probably not these words.
        # A scene view's encoding can resume, so it gives way to publishing the question's objects.
        views_cancelled = superseded if self._method.uses_scene_views else views_changed
        raise_if_cancelled(views_cancelled)
        model_input = turn.model_input(self.method, self.model.preset)
        raise_if_cancelled(views_cancelled)
        self.model.prefill(model_input, 0, views_cancelled)
        self.model.prefill(model_input, TOKENS_AHEAD, superseded)

    def _encode_view(self, view: SceneView) -> None:
        def preempted() -> bool:
            with self._state_changed:
                if self._pending_guess or self._open_questions or self._closed:
                    return self._wanted_views != view.key
                return not ((first := self._views.first()) and first.key == view.key)

        def must_wait_for_objects() -> bool:
            return bool(self._pending_guess or self._open_questions) or preempted()

        with suppress(*_QUESTION_ERRORS):
            prepare_view(view, self.method, preempted)
            self._method.encode_ahead(view, self.model, must_wait_for_objects)
        with self._state_changed:
            self._views.finish(view)

    def _views_key(self, query: Query) -> Hashable:
        return None if unanswerable(query) else self._method.for_query(query).views_key(query)
