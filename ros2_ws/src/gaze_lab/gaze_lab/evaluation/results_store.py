"""A results folder. Rows are appended as they end, so a killed run loses none, and resumes."""

import json
import shutil
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from filelock import FileLock

from gaze_core.errors import InputError
from gaze_core.files.json_files import read_versioned_json
from gaze_core.files.jsonl import JsonObject, append_rows, parse_row, read_rows, replace_rows
from gaze_core.files.text import write_atomically

FORMAT_VERSION = 1


class ResultsStore:
    """Each kind of row is in `KIND.jsonl`, or in `KIND.jsonl.gz`, or partly in both."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def manifest(self) -> JsonObject:
        """What the latest run was asked to do. Rows of other settings stay, and are passed over."""
        path = self.folder / "experiment.json"
        if not path.exists():
            raise InputError(f"{self.folder}: it holds no results of askgaze evaluate.")
        return read_versioned_json(path, FORMAT_VERSION)

    def write_manifest(self, manifest: JsonObject) -> None:
        if (self.folder / "experiment.json").exists():
            self.manifest()
        content = json.dumps({"format_version": FORMAT_VERSION, **manifest})
        write_atomically(self.folder / "experiment.json", content.encode() + b"\n")

    def read(self, kind: str) -> Iterator[JsonObject]:
        return read_rows(self.folder / f"{kind}.jsonl")

    def append(self, kind: str, rows: Iterable[JsonObject]) -> None:
        append_rows(self.folder / f"{kind}.jsonl", rows)

    def forget(self, is_gone: Callable[[str], bool]) -> None:
        """Delete all that came from some recordings. Stored replies do not say, so they all go."""
        if not (self.folder / "experiment.json").exists():
            return
        for kind in ("rows", "quality"):
            kept = [row for row in self.read(kind) if not is_gone(row["recording"])]
            replace_rows(self.folder / f"{kind}.jsonl", kept)
        manifest = self.manifest()
        self.write_manifest(
            manifest | {"recordings": [e for e in manifest["recordings"] if not is_gone(e)]}
        )
        shown = {row.get(name) for row in self.read("rows") for name in ("scene", "input_sha256")}
        for path in self.folder.glob("pictures/*"):
            if path.stem not in shown:
                path.unlink()
        shutil.rmtree(self.folder / "replies", ignore_errors=True)

    def get_or_compute(self, key: str, make: Callable[[], JsonObject]) -> JsonObject:
        """What `make` returned for this key, in this process or any other. Errors are not kept."""
        path = self.folder / "replies" / f"{key}.json"
        path.parent.mkdir(exist_ok=True)
        with FileLock(path.with_name(f".{key[:2]}.lock")):
            if not path.exists():
                write_atomically(path, json.dumps(make()).encode())
        return parse_row(path.read_bytes(), str(path))

    def picture(self, name: str) -> Path:
        return self.folder / "pictures" / f"{Path(name).name}.jpg"
