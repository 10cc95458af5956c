"""The weights that ship for the method `foveated`. `README.md` here says how they were made."""

from pathlib import Path

_FOLDER = Path(__file__).parent
RANKER_FILE = _FOLDER / "mask_ranker.safetensors"


def adapter_file_name(model_fingerprint: str) -> str:
    return f"region_adapter-{model_fingerprint}.safetensors"


def find_adapter(model_fingerprint: str) -> Path | None:
    """The region adapter that was trained on exactly these weights, if one ships."""
    path = _FOLDER / adapter_file_name(model_fingerprint)
    return path if path.exists() else None
