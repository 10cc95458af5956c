"""Speculative work before a question has ended. It only fills caches."""

import time
from collections import deque
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from threading import Condition, Thread

from gaze_core.errors import InputError
from gaze_core.outcomes import unanswerable
from gaze_core.records import Query, SceneView
from gaze_vlm.cancellation import CancelCheck, WorkCancelledError, raise_if_cancelled
from gaze_vlm.grounding.stage import scene_view_of
from gaze_vlm.methods import build_model_input, create_method
from gaze_vlm.models.interface import Model
from gaze_vlm.settings import MethodSettings

TOKENS_AHEAD = 3
"""How many reply tokens are generated ahead: enough for a first word."""
_MAX_PENDING_VIEWS = 3
_MAX_SPEECH_S = 10.0
"""Speech counts as over this long after its last guess, in case the news of its end was lost."""


class WorkAheadScheduler:
    """Shares one model between questions and work ahead, and gives questions priority.

    While no question is running or waiting, a background thread works on the latest guess, which is
    a provisional query. While nobody is speaking either, it encodes the latest scene views.
    """

    def __init__(self, model: Model, method: MethodSettings) -> None:
        self.model, self.method = model, method
        self._method = create_method(method)
        self._state_changed = Condition()
        self._pending_guess: Query | None = None
        self._pending_views: deque[SceneView] = deque(maxlen=_MAX_PENDING_VIEWS)
        self._wanted_views: Hashable = None
        self._speaking_until_s = 0.0
        self._open_questions = 0
        self._model_busy = self._closed = False
        self._spent_ms = 0.0
        self._thread = Thread(target=self._run, daemon=True)
        self._thread.start()

    def add_scene_view(self, view: SceneView) -> None:
        """Queue a view that gaze has settled on. It preempts an older view, but nothing else."""
        if self._method.uses_scene_views:
            with self._state_changed:
                self._pending_views.append(view)
                if not self._open_questions and time.monotonic() > self._speaking_until_s:
                    self._wanted_views = view.key
                self._state_changed.notify_all()

    def add_guess(self, query: Query) -> None:
        """Replace the pending guess, and cancel any work ahead that is on other views."""
        is_question = not unanswerable(query)
        in_time = self._method.works_ahead_of_words or query.utterance.words
        with self._state_changed:
            self._pending_guess = query if is_question and in_time else None
            self._speaking_until_s = time.monotonic() + _MAX_SPEECH_S if is_question else 0.0
            # A scene view stays useful after speech that was no question.
            if not self._open_questions and (is_question or not self._method.uses_scene_views):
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
            self._wanted_views = self._views_key(query)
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
                self._model_busy, self._speaking_until_s = False, 0.0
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
        while claimed := self._claim_next():
            started_s = time.perf_counter()
            # The real question will meet the same error, and report it.
            try:
                with suppress(
                    WorkCancelledError, InputError, RuntimeError, MemoryError, ValueError
                ):
                    self._work_on(*claimed)
            finally:
                with self._state_changed:
                    self._model_busy = False
                    self._spent_ms += (time.perf_counter() - started_s) * 1000
                    self._state_changed.notify_all()

    def _claim_next(self) -> tuple[Query | SceneView, Hashable] | None:
        """Claim the model, and return the next job with its views' key. None once closed."""

        def can_start() -> bool:
            has_view = self._pending_views and time.monotonic() > self._speaking_until_s
            is_free = not (self._open_questions or self._model_busy)
            return bool(self._pending_guess or has_view) and is_free

        with self._state_changed:
            while not (self._closed or can_start()):
                self._state_changed.wait(1.0 if self._pending_views else None)
            if self._closed:
                return None
            job, self._pending_guess = self._pending_guess or self._pending_views[-1], None
            self._wanted_views = self._views_key(job) if isinstance(job, Query) else job.key
            self._model_busy = True
            return job, self._wanted_views

    def _work_on(self, job: Query | SceneView, views_key: Hashable) -> None:
        def views_changed() -> bool:
            return self._wanted_views != views_key

        def superseded() -> bool:
            return bool(self._pending_guess or self._open_questions) or views_changed()

        if isinstance(job, SceneView):
            self._encode_view(job, views_changed)
        elif self._method.uses_scene_views and not job.utterance.words:
            if view := scene_view_of(job):  # The mask would only change with the next fixation.
                self._method.encode_ahead(view, self.model, views_changed)
        else:
            model_input = build_model_input(job, self.method, self.model.preset)
            raise_if_cancelled(views_changed)
            # A newer query with the same views can still use them, but probably not these words.
            self.model.prefill(model_input, 0, views_changed)
            self.model.prefill(model_input, TOKENS_AHEAD, superseded)

    def _encode_view(self, view: SceneView, cancelled: CancelCheck) -> None:
        """A view that is preempted stays in the queue, and later resumes from the caches."""
        try:
            self._method.encode_ahead(view, self.model, cancelled)
        finally:
            with self._state_changed:
                if view in self._pending_views and not cancelled():
                    self._pending_views.remove(view)

    def _views_key(self, query: Query) -> Hashable:
        return None if unanswerable(query) else self._method.for_query(query).views_key(query)
