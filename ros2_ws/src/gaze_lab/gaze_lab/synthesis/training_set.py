"""The training set format: `examples.jsonl`, the images in `frames/`, and `dataset.json`."""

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
"""Stored traces are rounded to a grid with this many steps along each side of the frame."""


@dataclass(frozen=True)
class StoredView:
    """A `GazeView` as stored, with its frame as the name of a file in `frames/`."""

    frame: str
    trace: list[list[float]]
    """Rows of (x, y, weight), with x and y as fractions of the frame."""
    box: list[int] | None = None
    """The crop, as [x0, y0, x1, y1] in pixels, or None for the full frame."""


@dataclass(frozen=True)
class Example:
    """One line of `examples.jsonl`."""

    id: str
    group: str
    """The source video or photograph. All examples of a group are in the same split."""
    split: str
    kind: str
    noise: str
    question: str
    """The indirect wording, such as "What is he doing?"."""
    direct_question: str
    """The same question with its subject named. May be empty."""
    reasoning: str
    """Refers to the `noisy` views."""
    answer: str
    clean: list[StoredView]
    """Views with noise-free gaze, for stage 1. May be empty."""
    noisy: list[StoredView]


def split_by_group(group: str, held_back: float) -> str:
    """Assign a group to "test" with probability `held_back`, by a hash of its name."""
    return "test" if zlib.crc32(f"held back {group}".encode()) < held_back * 2**32 else "train"


def store_frames(views: Iterable[GazeView], folder: Path) -> list[StoredView]:
    """Write each view's frame to `frames/`, named by its hash, and return the stored views.

    Trace points that round to the same position are merged, and their weights are summed.
    """
    stored = []
    for view in views:
        data = view.frame.data
        suffix = ".png" if data.startswith(b"\x89PNG") else ".jpg"
        path = folder / "frames" / (hashlib.sha256(data).hexdigest()[:20] + suffix)
        if not path.exists():
            write_atomically(path, data)
        rounded = (view.trace[:, :2] * _TRACE_STEPS).round() / _TRACE_STEPS
        points, point_indices = np.unique(rounded, axis=0, return_inverse=True)
        trace = np.column_stack([points, np.bincount(point_indices, view.trace[:, 2]).round(3)])
        stored.append(StoredView(path.name, trace.tolist(), list(view.box) if view.box else None))
    return stored


def write_training_set(
    folder: Path, examples: Sequence[Example], provenance: dict[str, Any]
) -> None:
    """Write the examples and then the description, whose presence marks a finished set."""
    lines = "".join(
        json.dumps(asdict(example), separators=(",", ":")) + "\n" for example in examples
    ).encode()
    write_atomically(folder / _EXAMPLES_FILE, lines)
    counts = {
        split: sum(example.split == split for example in examples) for split in ("train", "test")
    }
    description = {"format_version": FORMAT_VERSION, **provenance, "examples": counts}
    write_atomically(folder / DESCRIPTION_FILE, json.dumps(description, indent=2).encode() + b"\n")


def read_description(folder: Path) -> dict[str, Any]:
    """Read `dataset.json`. Raises `InputError` if the set is unfinished or of a newer format."""
    path = folder / DESCRIPTION_FILE
    if not path.is_file():
        raise InputError(f"{folder}: not a finished training set, since it has no {path.name}.")
    return read_versioned_json(path, FORMAT_VERSION)


class TrainingSet:
    """A finished training set. `sha256` is the hash of its `examples.jsonl`."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.description = folder, read_description(folder)
        path = folder / _EXAMPLES_FILE
        with as_input_error(path):
            self.examples = [_parse_example(fields) for _, fields in index_json_lines(path)]
            with path.open("rb") as file:
                self.sha256 = hashlib.file_digest(file, "sha256").hexdigest()

    def load_views(self, stored: Iterable[StoredView]) -> list[GazeView]:
        """Load the frames of stored views."""
        with as_input_error(self.folder / _EXAMPLES_FILE):
            return [
                GazeView(
                    images.read_photograph(self.folder / "frames" / Path(view.frame).name),
                    np.array(view.trace, float).reshape(-1, 3),
                    Box(*view.box) if view.box else None,
                )
                for view in stored
            ]


def _parse_example(fields: dict[str, Any]) -> Example:
    views: dict[str, Any] = {
        name: [StoredView(**view) for view in fields[name]] for name in ("clean", "noisy")
    }
    return Example(**fields | views)
