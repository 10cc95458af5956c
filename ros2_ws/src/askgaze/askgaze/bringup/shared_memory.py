"""Removes the shared memory that Fast DDS leaves behind when a process is killed."""

import fcntl
import time
from contextlib import suppress
from pathlib import Path

_LOCKS = ("fast*_el", "fast*_sl")
_MIN_AGE_S = 1.0
"""A younger lock file may belong to a process that has not locked it yet."""


def remove_abandoned(folder: Path = Path("/dev/shm")) -> None:
    """Like `fastdds shm clean`, remove each segment whose lock files nobody holds."""
    for lock in (path for pattern in _LOCKS for path in folder.glob(pattern)):
        with suppress(OSError), lock.open("rb") as file:
            if time.time() - lock.stat().st_mtime > _MIN_AGE_S:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                # A peer that dies while probing a live port leaves a second lock file beside it.
                segment = lock.with_name(lock.name.rpartition("_")[0])
                if _lock_files(segment) == [lock]:
                    _remove(segment)
                lock.unlink(missing_ok=True)
    # That rule misses a killed process's ports, whose lock files the survivors delete.
    ports = [*folder.glob("fast*_port*[0-9]")]
    mapped = _mapped_files() if ports else set()
    for port in ports:
        with suppress(OSError):
            if str(port) not in mapped and not _lock_files(port):
                _remove(port)


def _lock_files(segment: Path) -> list[Path]:
    return [*segment.parent.glob(f"{segment.name}_?l")]


def _remove(segment: Path) -> None:
    segment.unlink(missing_ok=True)
    segment.with_name(f"sem.{segment.name}_mutex").unlink(missing_ok=True)


def _mapped_files() -> set[str]:
    paths: set[str] = set()
    for maps in Path("/proc").glob("[0-9]*/maps"):
        with suppress(OSError):
            paths.update(maps.read_text(errors="replace").split())
    return paths
