"""Finding a model: in a folder, on this machine already, or on huggingface.co."""

import hashlib
import sys
from collections.abc import Sequence
from pathlib import Path
from time import sleep

from gaze_core.errors import InputError, one_line
from gaze_core.files.cache import cached_folder
from gaze_core.inference.openai_api import RETRYABLE_STATUSES

MODEL_FILES = ("*.json", "*.txt", "*.jinja", "*.safetensors", "spk_dict.pt")
_SAMPLES, _SAMPLE_BYTES = 256, 1024
_WAITS_S = (1, 2, 4, 8, 16)


def model_folder(name: str, patterns: Sequence[str] = MODEL_FILES) -> Path:
    """The folder with a model's files. The network is used only the first time, with progress."""
    if Path(name).expanduser().is_dir():
        return Path(name).expanduser()

    def download(note: Path) -> None:
        (note / "folder").write_text(_fetch(name, patterns))

    note = cached_folder(f"download-{_digest([name, *patterns])}", download)
    folder = Path((note / "folder").read_text())
    if not folder.is_dir():
        download(note)
        folder = Path((note / "folder").read_text())
    return folder


def _fetch(name: str, patterns: Sequence[str], waits_s: Sequence[float] = _WAITS_S) -> str:
    from huggingface_hub import constants, errors, snapshot_download

    try:
        return snapshot_download(name, allow_patterns=list(patterns))
    except Exception as error:  # The hub's errors share no base class with its transport's.
        # It asks for the list of files only once, and reports any fault there as a missing entry.
        unlisted = isinstance(error, errors.LocalEntryNotFoundError)
        cause = (error.__cause__ or error) if unlisted else error
    if isinstance(cause, errors.HfHubHTTPError):
        status = cause.response.status_code
        fault, passing = f"HTTP {status}", status in RETRYABLE_STATUSES
    else:
        fault, passing = one_line(cause), unlisted and not constants.HF_HUB_OFFLINE
    if not (passing and waits_s):
        raise InputError(
            f"Model '{name}' is not a folder and could not be downloaded from huggingface.co "
            f"({fault}). Check the name and the connection."
        )
    print(f"Downloading '{name}': {fault}. Trying again in {waits_s[0]} s.", file=sys.stderr)
    sleep(waits_s[0])
    return _fetch(name, patterns, waits_s[1:])


def revision(folder: Path) -> str:
    """A downloaded model's commit; for any other, a hash of its files' sizes and dates."""
    if folder.parent.name == "snapshots":
        return folder.name
    files = sorted(path for path in folder.iterdir() if path.is_file())
    return "local-" + _digest(
        [f"{f.name} {f.stat().st_size} {f.stat().st_mtime_ns}" for f in files]
    )


def fingerprint(folder: Path) -> str:
    """The same for every copy of a model's weights. It samples each file, so it is quick."""
    digest = hashlib.sha256()
    for path in sorted(folder.glob("*.safetensors")):
        size = path.stat().st_size
        with path.open("rb") as file:
            for place in range(_SAMPLES):
                file.seek(size * place // _SAMPLES)
                digest.update(file.read(_SAMPLE_BYTES))
    return digest.hexdigest()[:16]


def _digest(parts: Sequence[str]) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]
