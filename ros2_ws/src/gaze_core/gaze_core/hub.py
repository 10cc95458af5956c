"""Finding a model: in a folder, on this machine already, or on huggingface.co."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from gaze_core.cache import cached
from gaze_core.errors import InputError

MODEL_FILES = ("*.json", "*.txt", "*.jinja", "*.safetensors", "spk_dict.pt")
_SAMPLES, _SAMPLE_BYTES = 256, 1024


def model_folder(name: str, patterns: Sequence[str] = MODEL_FILES) -> Path:
    """The folder with a model's files. The network is used only the first time, with progress."""
    if Path(name).expanduser().is_dir():
        return Path(name).expanduser()

    def download(note: Path) -> None:
        from huggingface_hub import snapshot_download

        try:
            folder = snapshot_download(name, allow_patterns=list(patterns))
        except Exception as error:  # The hub's errors share no base class with its transport's.
            raise InputError(
                f"Model '{name}' is not a folder and could not be downloaded from huggingface.co "
                f"({type(error).__name__}). Check the name and the connection."
            ) from None
        (note / "folder").write_text(folder)

    note = cached(f"download-{_digest([name, *patterns])}", download)
    folder = Path((note / "folder").read_text())
    if not folder.is_dir():
        download(note)
        folder = Path((note / "folder").read_text())
    return folder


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
