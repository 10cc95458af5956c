"""JSON Lines in gzip, as both of Tobii's glasses write them."""

import gzip
import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

_LONGEST_LINE = 2**16


def zipped_lines(path: Path) -> Iterator[Any]:
    """A file that an empty battery cut short gives the lines that it has."""
    with gzip.open(path) as file, suppress(EOFError):
        while line := file.readline(_LONGEST_LINE):
            if line.strip():
                yield json.loads(line)
