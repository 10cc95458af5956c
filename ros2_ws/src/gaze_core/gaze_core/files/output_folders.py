"""Guards for the output folder of a long command that can be interrupted and resumed."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from gaze_core.errors import InputError


@contextmanager
def lock_folder(folder: Path, command: str) -> Iterator[None]:
    """Create a folder, and hold an exclusive lock on it.

    Raise InputError at once if it is locked already. The message blames `askgaze COMMAND`.
    """
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / ".lock").acquire(timeout=0)
    except Timeout:
        raise InputError(f"{folder}: another askgaze {command} is writing there.") from None
    except OSError as error:
        raise InputError(f"{folder}: cannot write results there: {error.strerror}.") from None
    with lock:
        yield


def require_same_settings(
    folder: Path, stored: Mapping[str, Any], requested: Mapping[str, Any]
) -> None:
    """Raise InputError if a run would resume `folder` with different settings.

    A setting that is missing from `stored` was added in a later release, and may have any value.
    """
    for name, value in requested.items():
        if stored.get(name, value) != value:
            raise InputError(
                f"{folder} was made with {name} {stored[name]!r}, not {value!r}, "
                "and is never overwritten. Choose a new --out."
            )
