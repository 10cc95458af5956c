"""The order in which scene views are encoded ahead."""

from collections import deque
from collections.abc import Hashable

from gaze_core.records import SceneView

_MAX_VIEWS = 4
"""As many as the synchronizer keeps, and fewer than the caches hold."""


class SceneViewQueue:
    """The view that a question is expected to use goes first, and then the newest.

    A view stays until it is finished, so one that was preempted is resumed later.
    """

    def __init__(self) -> None:
        self._views: deque[SceneView] = deque(maxlen=_MAX_VIEWS)
        self._finished: deque[Hashable] = deque(maxlen=_MAX_VIEWS)
        self.expected: SceneView | None = None

    def add(self, view: SceneView) -> None:
        self._views.appendleft(view)

    def finish(self, view: SceneView) -> None:
        self._views = deque((each for each in self._views if each.key != view.key), _MAX_VIEWS)
        self._finished.append(view.key)

    def first(self) -> SceneView | None:
        waiting = filter(None, (self.expected, *self._views))
        return next((view for view in waiting if view.key not in self._finished), None)
