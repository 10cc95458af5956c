"""Giving up on work that is no longer wanted."""

from collections.abc import Callable

CancelCheck = Callable[[], bool]
"""Whether to give up. It may be asked often, and from any thread."""

POLL_S = 0.02


class WorkCancelledError(Exception):
    """The work was given up part of the way through."""


def never() -> bool:
    return False


def check(dropped: CancelCheck) -> None:
    if dropped():
        raise WorkCancelledError
