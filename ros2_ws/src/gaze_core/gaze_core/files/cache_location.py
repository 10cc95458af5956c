"""Where askgaze's cache is. Launch files import this, so it uses only the standard library."""

import os
from pathlib import Path


def cache_root() -> Path:
    """`$ASKGAZE_CACHE`, or `askgaze` in the user's cache folder. It is created if need be."""
    home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    root = Path(os.environ.get("ASKGAZE_CACHE") or Path(home, "askgaze"))
    root.mkdir(parents=True, exist_ok=True)
    return root
