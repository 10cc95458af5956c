"""Visual tokens kept on disk, so that a frame is encoded once however many heatmaps it is under."""

import hashlib
import time
from typing import Any

import torch
from safetensors.torch import load_file, save

from gaze_core.cache import cache_root
from gaze_core.records import Pixels
from gaze_core.text_files import write_whole

Encoded = tuple[torch.Tensor, float]
"""A view's tokens, and the milliseconds that making them took."""


def view_key(view: Pixels) -> str:
    return hashlib.sha256(repr(view.shape).encode() + view.tobytes()).hexdigest()


class StoredTokens:
    """No checkpoint changes the vision encoder, so training and evaluation share these."""

    def __init__(self, model: Any) -> None:
        self._network, self._encode = model.network, model.family.encode
        precision = str(model.network.dtype).removeprefix("torch.")
        self._folder = cache_root() / f"tokens-{model.revision}-{model.encoder}-{precision}"

    def of(self, view: Pixels) -> Encoded:
        path = self._folder / f"{view_key(view)}.safetensors"
        if not path.exists():
            tokens, encode_ms = self.afresh(view)
            stored = {"tokens": tokens.cpu().contiguous(), "encode_ms": torch.tensor(encode_ms)}
            write_whole(path, save(stored))
        stored = load_file(path)
        return stored["tokens"].to(self._network.device), float(stored["encode_ms"])

    @torch.no_grad()
    def afresh(self, view: Pixels) -> Encoded:
        started = time.perf_counter()
        (tokens,) = self._encode(self._network, [view])
        float(tokens.flatten()[0])  # Waits for a GPU to finish.
        return tokens, (time.perf_counter() - started) * 1000
