"""Cooperative cancellation of long-running model work."""

from collections.abc import Callable

CancelCheck = Callable[[], bool]
"""Returns True once the work should stop. It may be called often, and from any thread."""


class WorkCancelledError(Exception):
    """The work stopped part of the way through, because its `CancelCheck` returned True."""


def not_cancelled() -> bool:
    """The `CancelCheck` for work that always runs to its end."""
    return False


def raise_if_cancelled(cancelled: CancelCheck) -> None:
    if cancelled():
        raise WorkCancelledError
