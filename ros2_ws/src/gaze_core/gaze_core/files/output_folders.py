"""Folders that a long command fills, and takes up again after it is cut short."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from gaze_core.errors import InputError


@contextmanager
def lock_folder(folder: Path, command: str) -> Iterator[None]:
    """Make the folder, and keep other runs out of it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        running = FileLock(folder / ".lock").acquire(timeout=0)
    except Timeout:
        raise InputError(f"{folder}: another askgaze {command} is writing there.") from None
    except OSError as error:
        raise InputError(f"{folder}: cannot write results there: {error.strerror}.") from None
    with running:
        yield


def require_same_settings(folder: Path, then: Mapping[str, Any], now: Mapping[str, Any]) -> None:
    """A setting that the folder does not record is newer than the folder, and is let pass."""
    for name, value in now.items():
        if then.get(name, value) != value:
            raise InputError(
                f"{folder} was made with {name} {then[name]!r}, not {value!r}, "
                "and is never overwritten. Choose a new --out."
            )
