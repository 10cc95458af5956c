"""Reads gzip-compressed JSON Lines, which Tobii Glasses 2 and 3 both write."""

import gzip
import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

_MAX_LINE_BYTES = 2**16


def read_gzip_jsonl(path: Path) -> Iterator[Any]:
    """Yield each line's value. A file truncated by a flat battery yields the lines that it has."""
    with gzip.open(path) as file, suppress(EOFError):
        while line := file.readline(_MAX_LINE_BYTES):
            if line.strip():
                yield json.loads(line)
