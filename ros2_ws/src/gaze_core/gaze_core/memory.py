"""The little that a node must know again after it is killed and restarted."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from gaze_core.files.text import write_atomically


class Memory:
    """Without a file, as in a replay, it lasts only as long as the process."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._values: dict[str, Any] = {}
        self.lasts = path is not None
        self.restarted = bool(path and path.exists())
        if path and self.restarted:
            self._values = json.loads(path.read_bytes())
        self.keep()

    def get(self, name: str, default: Any) -> Any:
        return self._values.get(name, default)

    def keep(self, **values: Any) -> None:
        self._values |= values
        if self._path:
            with suppress(OSError):  # A full disk must not stop the answers.
                write_atomically(self._path, json.dumps(self._values).encode())
