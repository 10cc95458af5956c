"""Reads weights from a safetensors file as they are needed, without torch."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open


class StoredModule:
    """The tensors under one name of a file. Attributes lead to them as in a torch module.

    `constants` are attributes of every submodule that a file does not hold, such as `eps`.
    """

    def __init__(self, path: Path, name: str = "", **constants: float) -> None:
        self._path, self._name, self._constants = path, name, constants

    def __getattr__(self, part: str) -> Any:
        if part in self._constants:
            return self._constants[part]
        name = f"{self._name}.{part}".lstrip(".")
        if part not in ("weight", "bias"):
            return StoredModule(self._path, name, **self._constants)
        with safe_open(self._path, "np") as file:
            return file.get_tensor(name)

    def __getitem__(self, index: int) -> Any:
        return getattr(self, str(index))


class EmbeddingTable:
    """A vocabulary's embeddings. Only the rows that are looked up take memory."""

    def __init__(self, path: Path, name: str) -> None:
        self._file = safe_open(path, "np")
        self._rows = self._file.get_slice(name)

    def look_up(self, ids: list[int]) -> NDArray[np.float32]:
        return np.concatenate([self._rows[index : index + 1] for index in ids])
