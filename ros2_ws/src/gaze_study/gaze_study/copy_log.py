"""`copies.jsonl`: a log of where participants' data was copied, so that deletion can find it."""

from pathlib import Path

from gaze_core.errors import writing
from gaze_core.files.jsonl import append_rows, read_rows

_LOG_FILE = "copies.jsonl"


def log_copy(source: Path, kind: str, copy: Path) -> None:
    """Record in the folder `source` that data from it goes to `copy`.

    Call this before writing the copy, so that an interrupted copy is logged too. `kind` is
    "export", "videos", "results", "report" or "sheet".
    """
    if (kind, copy.resolve()) not in logged_copies(source):
        with writing(source):
            append_rows(source / _LOG_FILE, [{"kind": kind, "path": str(copy.resolve())}])


def logged_copies(source: Path) -> list[tuple[str, Path]]:
    """Return the kind and absolute path of every copy logged in the folder `source`."""
    return [(row["kind"], Path(row["path"])) for row in read_rows(source / _LOG_FILE)]
