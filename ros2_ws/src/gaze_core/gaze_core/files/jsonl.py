"""Files of one JSON object a line. Rows are only appended, so a kill loses none that was whole."""

import gzip
import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from gaze_core.errors import InputError
from gaze_core.files.text import write_atomically

JsonObject = dict[str, Any]


def read_rows(path: Path) -> Iterator[JsonObject]:
    """They may be in the file, or in its gzipped twin, or partly in both."""
    for part, opener in ((_zipped(path), gzip.open), (path, open)):
        if part.exists():
            with opener(part, "rb") as file:
                for number, line in enumerate(file, 1):
                    # A last line without its end was cut short by a kill.
                    if line.endswith(b"\n") and line.strip():
                        yield parse_row(line, f"{part}, line {number}")


def append_rows(path: Path, rows: Iterable[JsonObject], synced: bool = False) -> None:
    """With `synced`, they outlast a power cut too."""
    if not (content := _lines(rows)):
        return
    with path.open("a+b") as file:
        file.seek(max(0, file.tell() - 1))
        if file.read() not in (b"", b"\n"):
            file.seek(0)
            file.truncate(file.read().rfind(b"\n") + 1)
        file.write(content)
        if synced:
            file.flush()
            os.fsync(file.fileno())


def replace_rows(path: Path, rows: Iterable[JsonObject]) -> None:
    write_atomically(path, _lines(rows))
    _zipped(path).unlink(missing_ok=True)


def parse_row(line: bytes, where: str) -> JsonObject:
    try:
        return dict(json.loads(line))
    except (ValueError, TypeError):
        raise InputError(f"{where}: not a JSON object. Mend it, or delete it.") from None


def _lines(rows: Iterable[JsonObject]) -> bytes:
    return "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows).encode()


def _zipped(path: Path) -> Path:
    return path.with_name(f"{path.name}.gz")
