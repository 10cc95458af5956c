"""Removes the shared memory that Fast DDS leaves behind when a process is killed."""

import fcntl
import time
from contextlib import suppress
from pathlib import Path

_FOLDER = Path("/dev/shm")
_LOCKS = ("fast*_el", "fast*_sl")
_BEING_MADE_S = 1.0


def remove_abandoned() -> None:
    """By the rule of `fastdds shm clean`: what is in use has a lock file that someone holds."""
    for lock in (path for pattern in _LOCKS for path in _FOLDER.glob(pattern)):
        with suppress(OSError), lock.open("rb") as file:
            if time.time() - lock.stat().st_mtime > _BEING_MADE_S:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                name = lock.name.rpartition("_")[0]
                for each in (name, f"sem.{name}_mutex", lock.name):
                    (_FOLDER / each).unlink(missing_ok=True)
