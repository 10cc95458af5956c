"""Where participants' data has been copied to, so that it can be found and deleted."""

from pathlib import Path

from gaze_core.errors import writing
from gaze_core.files.jsonl import append_rows, read_rows

_FILE = "copies.jsonl"


def log_copy(source: Path, kind: str, copy: Path) -> None:
    """Call it before the copy is made."""
    if (kind, copy.resolve()) not in logged_copies(source):
        with writing(source):
            append_rows(source / _FILE, [{"kind": kind, "path": str(copy.resolve())}])


def logged_copies(source: Path) -> list[tuple[str, Path]]:
    return [(row["kind"], Path(row["path"])) for row in read_rows(source / _FILE)]
