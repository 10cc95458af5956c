"""A training set: `examples.jsonl`, the `frames/` it shows, and its `dataset.json`."""

import hashlib
import json
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gaze_core import images
from gaze_core.errors import InputError
from gaze_core.files.json_files import as_input_error, index_json_lines, read_versioned_json
from gaze_core.files.text import write_atomically
from gaze_core.records import Box
from gaze_vlm.glarify.gaze_views import GazeView

FORMAT_VERSION = 1
DESCRIPTION_FILE, _EXAMPLES_FILE = "dataset.json", "examples.jsonl"
_TRACE_STEPS = 500


@dataclass(frozen=True)
class Shown:
    """A `GazeView` whose frame is a file in `frames/`."""

    frame: str
    trace: list[list[float]]
    box: list[int] | None = None


@dataclass(frozen=True)
class Example:
    """`question` points ("what is he doing?"), and `direct_question` names.

    `clean` is for stage 1, and may be empty. `reasoning` is about `noisy`. `group` is the video or
    photograph, which decides the `split`.
    """

    id: str
    group: str
    split: str
    kind: str
    noise: str
    question: str
    direct_question: str
    reasoning: str
    answer: str
    clean: list[Shown]
    noisy: list[Shown]


def split_by_group(group: str, held_back: float) -> str:
    return "test" if zlib.crc32(f"held back {group}".encode()) < held_back * 2**32 else "train"


def store_frames(sights: Iterable[GazeView], folder: Path) -> list[Shown]:
    """Each frame is written once. Points that all but coincide become one, with their weights."""
    shown = []
    for sight in sights:
        data = sight.frame.data
        suffix = ".png" if data.startswith(b"\x89PNG") else ".jpg"
        path = folder / "frames" / (hashlib.sha256(data).hexdigest()[:20] + suffix)
        if not path.exists():
            write_atomically(path, data)
        rounded = (sight.trace[:, :2] * _TRACE_STEPS).round() / _TRACE_STEPS
        places, which = np.unique(rounded, axis=0, return_inverse=True)
        trace = np.column_stack([places, np.bincount(which, sight.trace[:, 2]).round(3)])
        shown.append(Shown(path.name, trace.tolist(), list(sight.box) if sight.box else None))
    return shown


def write_training_set(folder: Path, examples: Sequence[Example], about: dict[str, Any]) -> None:
    """The description is written last: a folder without one is unfinished."""
    lines = "".join(json.dumps(asdict(e), separators=(",", ":")) + "\n" for e in examples).encode()
    write_atomically(folder / _EXAMPLES_FILE, lines)
    counts = {split: sum(e.split == split for e in examples) for split in ("train", "test")}
    description = {"format_version": FORMAT_VERSION, **about, "examples": counts}
    write_atomically(folder / DESCRIPTION_FILE, json.dumps(description, indent=2).encode() + b"\n")


def read_description(folder: Path) -> dict[str, Any]:
    path = folder / DESCRIPTION_FILE
    if not path.is_file():
        raise InputError(f"{folder}: not a finished training set, since it has no {path.name}.")
    return read_versioned_json(path, FORMAT_VERSION)


class TrainingSet:
    def __init__(self, folder: Path) -> None:
        self.folder, self.description = folder, read_description(folder)
        path = folder / _EXAMPLES_FILE
        with as_input_error(path):
            self.examples = [_example(fields) for _, fields in index_json_lines(path)]
            with path.open("rb") as file:
                self.sha256 = hashlib.file_digest(file, "sha256").hexdigest()

    def sights(self, shown: Iterable[Shown]) -> list[GazeView]:
        with as_input_error(self.folder / _EXAMPLES_FILE):
            return [
                GazeView(
                    images.read_photograph(self.folder / "frames" / Path(each.frame).name),
                    np.array(each.trace, float).reshape(-1, 3),
                    Box(*each.box) if each.box else None,
                )
                for each in shown
            ]


def _example(fields: dict[str, Any]) -> Example:
    shown: dict[str, Any] = {
        name: [Shown(**each) for each in fields[name]] for name in ("clean", "noisy")
    }
    return Example(**fields | shown)
