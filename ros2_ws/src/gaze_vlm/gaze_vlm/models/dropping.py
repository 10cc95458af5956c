"""Giving up on work that is no longer wanted."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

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


@contextmanager
def watching(dropped: Dropped, abort: Callable[[], None]) -> Iterator[None]:
    """For one long call: `abort` is called from another thread as soon as it is dropped."""
    over = Event()

    def watch() -> None:
        while not over.wait(POLL_S):
            if dropped():
                return abort()
        return None

    watcher = Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        over.set()
        watcher.join()
