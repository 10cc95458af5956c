"""Giving up on work that is no longer wanted."""

from collections.abc import Callable

Dropped = Callable[[], bool]
"""Whether to give up. It may be asked often, and from any thread."""

POLL_S = 0.02


class DroppedError(Exception):
    """The work was given up part of the way through."""


def never() -> bool:
    return False


def check(dropped: Dropped) -> None:
    if dropped():
        raise DroppedError
