"""The on-disk cache for what is built once per machine: models, messages and the demo scene."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock


def cache_root() -> Path:
    """Create and return `$ASKGAZE_CACHE`, or else `askgaze` in the user's XDG cache folder."""
    user_cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    root = Path(os.environ.get("ASKGAZE_CACHE") or Path(user_cache, "askgaze"))
    root.mkdir(parents=True, exist_ok=True)
    return root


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
