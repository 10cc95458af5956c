"""Reading JSON files, including very large datasets, with one-line errors for bad content."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gaze_core.errors import InputError, one_line
from gaze_core.files.text import require_file


@contextmanager
def as_input_error(where: Path | str) -> Iterator[None]:
    """Convert the errors of parsing or indexing malformed data to an InputError naming `where`."""
    try:
        yield
    except KeyError as error:
        raise InputError(f"{where}: it lacks {error}.") from None
    except (ValueError, TypeError, IndexError, AttributeError, OSError) as error:
        raise InputError(f"{where}: not in the expected format: {one_line(error)}") from None


def read_json(path: Path) -> Any:
    """Parse a JSON file. Raise InputError if it is missing or malformed."""
    require_file(path)
    with as_input_error(path):
        return json.loads(path.read_bytes())


def read_versioned_json(path: Path, version: int) -> dict[str, Any]:
    """Parse a JSON file that askgaze wrote. Raise InputError if its `format_version` differs."""
    content = read_json(path)
    if not isinstance(content, dict) or content.get("format_version") != version:
        raise InputError(f"{path}: not format_version {version}; is it from a newer askgaze?")
    return content


def index_json_lines(path: Path) -> Iterator[tuple[int, Any]]:
    """Yield the byte offset and parsed value of each non-blank line of a JSON Lines file.

    Keeping only the offsets, for `read_json_line_at`, avoids holding a large file in memory.
    """
    offset = 0
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if line.strip():
                with as_input_error(f"{path}, line {number}"):
                    entry = json.loads(line)
                yield offset, entry
            offset += len(line)


def read_json_line_at(path: Path, offset: int) -> Any:
    """Parse the line that starts at a byte offset from `index_json_lines`."""
    with path.open("rb") as file:
        file.seek(offset)
        return json.loads(file.readline())
