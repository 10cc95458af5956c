"""Things made once on this machine: converted models, compiled messages, the demo scene."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock


def cache_root() -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    root = Path(os.environ.get("ASKGAZE_CACHE") or Path(home, "askgaze"))
    root.mkdir(parents=True, exist_ok=True)
    return root


def cached_folder(name: str, fill: Callable[[Path], None]) -> Path:
    """The cache's folder `name`, filled first unless an earlier filling ran to its end."""
    folder = cache_root() / name
    complete = folder / ".complete"
    with FileLock(cache_root() / f".{name}.lock"):
        if not complete.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            fill(folder)
            complete.touch()
    return folder
