"""A checkpoint: a folder of `weights.safetensors`, and `glarify.json`, which describes them."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from gaze_core.errors import InputError, one_line
from gaze_core.files.text import read_text, write_atomically
from gaze_core.inference.hub import fingerprint, model_folder

FORMAT_VERSION = 1
DESCRIPTION_FILE, WEIGHTS_FILE = "glarify.json", "weights.safetensors"
_SHIPPED = Path(__file__).with_name("checkpoints")
_HOW_TO_TRAIN = "Train one with: askgaze train DATA --model {model} --out DIR"


@dataclass(frozen=True)
class CheckpointMetadata:
    """`patch_cells` heatmap cells lie along each side of a visual token.

    `heat_sigma` is a share of a view's side. `training` is for people to read.
    """

    base_model: str
    base_fingerprint: str
    patch_cells: int
    heat_sigma: float
    reasons: bool
    weights_sha256: str = ""
    training: dict[str, Any] = field(default_factory=dict, compare=False)


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    description: CheckpointMetadata

    def weights(self) -> bytes:
        path = self.folder / WEIGHTS_FILE
        content = path.read_bytes() if path.is_file() else b""
        if hashlib.sha256(content).hexdigest() != self.description.weights_sha256:
            raise InputError(
                f"{path}: missing, cut short, or not the file that {DESCRIPTION_FILE} describes."
            )
        return content


def find_checkpoint(name: str, model_source: str) -> Checkpoint:
    """The named checkpoint, or else the shipped one, if it was trained on that model's weights."""
    base = fingerprint(model_folder(model_source))
    advice = _HOW_TO_TRAIN.format(model=model_source)
    if not name:
        for path in sorted(_SHIPPED.glob(f"*/{DESCRIPTION_FILE}")):
            if (shipped := read_checkpoint(path.parent)).description.base_fingerprint == base:
                return shipped
        raise InputError(
            f"glarify needs a trained checkpoint, and none ships for {model_source}. "
            f"{advice}, and give --checkpoint DIR."
        )
    checkpoint = read_checkpoint(Path(name).expanduser())
    if checkpoint.description.base_fingerprint != base:
        raise InputError(
            f"Checkpoint {name} was trained on {checkpoint.description.base_model}, and the "
            f"weights of {model_source} are not those. Choose that --model. Or: {advice}"
        )
    return checkpoint


def read_checkpoint(folder: Path) -> Checkpoint:
    path = folder / DESCRIPTION_FILE
    if not path.is_file():
        raise InputError(
            f"{folder}: not a checkpoint, since it has no {DESCRIPTION_FILE}. "
            "If its training was cut short, run the same askgaze train again."
        )
    try:
        fields = json.loads(read_text(path))
        if (version := fields.pop("format_version")) != FORMAT_VERSION:
            raise InputError(f"{path}: format_version {version!r} needs a newer askgaze.")
        description = CheckpointMetadata(**fields)
        cells, sigma = description.patch_cells, description.heat_sigma
        if not (type(cells) is int and 1 <= cells <= 512 and 0 < sigma <= 1):
            raise ValueError("patch_cells or heat_sigma is out of range")
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path}: not a checkpoint's description: {one_line(error)}") from None
    return Checkpoint(folder, description)


def write_checkpoint(folder: Path, description: CheckpointMetadata, weights: bytes) -> None:
    fields = asdict(description) | {"weights_sha256": hashlib.sha256(weights).hexdigest()}
    write_atomically(folder / WEIGHTS_FILE, weights)
    text = json.dumps({"format_version": FORMAT_VERSION, **fields}, indent=2) + "\n"
    write_atomically(folder / DESCRIPTION_FILE, text.encode())
