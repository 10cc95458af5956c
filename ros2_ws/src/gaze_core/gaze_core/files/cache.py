"""The on-disk cache for what is built once per machine: models, messages and the demo scene."""

import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from gaze_core.files.cache_location import cache_root


def cached_folder(name: str, build: Callable[[Path], None]) -> Path:
    """Return the cache folder `name`, first calling `build` on it unless it is already complete.

    A file lock makes this safe between processes. An interrupted build is discarded and redone.
    """
    folder = cache_root() / name
    complete_marker = folder / ".complete"
    with FileLock(cache_root() / f".{name}.lock"):
        if not complete_marker.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            build(folder)
            complete_marker.touch()
    return folder
