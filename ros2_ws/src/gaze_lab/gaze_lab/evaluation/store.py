"""A results folder. Rows are appended as they end, so a killed run loses none, and resumes."""

import gzip
import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from filelock import FileLock

from gaze_core.errors import InputError
from gaze_core.text_files import write_whole
from gaze_lab.datasets.json_files import read_versioned

FORMAT_VERSION = 1
Row = dict[str, Any]


class Store:
    """Each kind of row is in `KIND.jsonl`, or in `KIND.jsonl.gz`, or partly in both."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def manifest(self) -> Row:
        """What the latest run was asked to do. Rows of other settings stay, and are passed over."""
        path = self.folder / "experiment.json"
        if not path.exists():
            raise InputError(f"{self.folder}: it holds no results of askgaze evaluate.")
        return read_versioned(path, FORMAT_VERSION)

    def write_manifest(self, manifest: Row) -> None:
        if (self.folder / "experiment.json").exists():
            self.manifest()
        content = json.dumps({"format_version": FORMAT_VERSION, **manifest})
        write_whole(self.folder / "experiment.json", content.encode() + b"\n")

    def read(self, kind: str) -> Iterator[Row]:
        for path, opener in ((self._path(kind, ".gz"), gzip.open), (self._path(kind), open)):
            if path.exists():
                with opener(path, "rb") as file:
                    for number, line in enumerate(file, 1):
                        # A last line without its end was cut short by a kill.
                        if line.endswith(b"\n") and line.strip():
                            yield _parsed(line, f"{path}, line {number}")

    def append(self, kind: str, rows: Iterable[Row]) -> None:
        content = "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)
        if not content:
            return
        with self._path(kind).open("a+b") as file:
            file.seek(max(0, file.tell() - 1))
            if file.read() not in (b"", b"\n"):
                file.seek(0)
                file.truncate(file.read().rfind(b"\n") + 1)
            file.write(content.encode())

    def once(self, key: str, make: Callable[[], Row]) -> Row:
        """What `make` returned for this key, in this process or any other. Errors are not kept."""
        path = self.folder / "replies" / f"{key}.json"
        path.parent.mkdir(exist_ok=True)
        with FileLock(path.with_name(f".{key[:2]}.lock")):
            if not path.exists():
                write_whole(path, json.dumps(make()).encode())
        return _parsed(path.read_bytes(), str(path))

    def picture(self, name: str) -> Path:
        return self.folder / "pictures" / f"{Path(name).name}.jpg"

    def _path(self, kind: str, more: str = "") -> Path:
        return self.folder / f"{kind}.jsonl{more}"


def _parsed(line: bytes, where: str) -> Row:
    try:
        return dict(json.loads(line))
    except (ValueError, TypeError):
        raise InputError(f"{where}: not a JSON object. Delete it to have it made again.") from None
