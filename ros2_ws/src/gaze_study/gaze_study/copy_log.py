"""`copies.jsonl`: a log of where participants' data was copied, so that deletion can find it.

A copy inside the logging folder has a relative path, and so follows that folder when it is renamed
or duplicated. A copy outside it stays where it is, and belongs to the `source` folder that made it.
"""

from pathlib import Path
from typing import NamedTuple

from gaze_core.errors import writing
from gaze_core.files.jsonl import JsonObject, append_rows, read_rows

_LOG_FILE = "copies.jsonl"


class LoggedCopy(NamedTuple):
    kind: str
    path: Path
    original: Path | None = None
    """Set if the copy was made by another folder, of which this one is a duplicate."""


def log_copy(source: Path, kind: str, copy: Path) -> None:
    """Record in the folder `source` that data from it goes to `copy`.

    Call this before writing the copy, so that an interrupted copy is logged too. `kind` is
    "export", "videos", "results", "report" or "sheet".
    """
    source, copy = source.resolve(), copy.resolve()
    if LoggedCopy(kind, copy) not in logged_copies(source):
        row = {"kind": kind, "path": str(copy), "source": str(source)}
        if copy.is_relative_to(source):
            row = {"kind": kind, "path": str(copy.relative_to(source))}
        with writing(source):
            append_rows(source / _LOG_FILE, [row])


def logged_copies(source: Path) -> list[LoggedCopy]:
    """Every copy logged in the folder `source`, with its absolute path."""
    source = source.resolve()
    rows = list(read_rows(source / _LOG_FILE))
    former = _former_folder(source, rows)
    copies: dict[tuple[str, Path], LoggedCopy] = {}
    for row in rows:
        path, origin = source / row["path"], Path(row.get("source") or former or source)
        if "source" not in row and not path.is_relative_to(source) and path.is_relative_to(origin):
            path = source / path.relative_to(origin)
        is_ours = path.is_relative_to(source) or origin == source or not _has_logged(origin, row)
        copies[row["kind"], path] = LoggedCopy(row["kind"], path, None if is_ours else origin)
    return list(copies.values())


def _former_folder(source: Path, rows: list[JsonObject]) -> Path | None:
    """Where a folder stood when release 0.1.0 logged absolute paths in it, if that can be told."""
    for row in rows:
        path = Path(row["path"])
        if "source" not in row and path.is_absolute() and not path.is_relative_to(source):
            for parent in reversed(path.parents):
                was_moved = not parent.exists() and (source / path.relative_to(parent)).exists()
                if was_moved or _has_logged(parent, row):
                    return parent
    return None


def _has_logged(folder: Path, row: JsonObject) -> bool:
    return row in read_rows(folder / _LOG_FILE)
