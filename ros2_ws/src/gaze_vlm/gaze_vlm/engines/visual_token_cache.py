"""An in-memory LRU cache of visual tokens, so that a recent view is not encoded twice."""

import hashlib
import time
from collections import OrderedDict, deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch

from gaze_core.records import Pixels
from gaze_vlm.cancellation import CancelCheck, WorkCancelledError, not_cancelled

Encoder = Callable[[Pixels, CancelCheck], torch.Tensor]
"""Encodes a view into tokens × hidden size."""

MAX_RESUMABLE_VIEWS = 4
"""How many cancelled views an encoder may resume later, and so how many have their time kept."""


class EncodedView(NamedTuple):
    tokens: torch.Tensor
    encode_ms: float


def array_digest(array: np.ndarray) -> str:
    """The SHA-256 of an array's shape and bytes, in hexadecimal."""
    return hashlib.sha256(repr(array.shape).encode() + array.tobytes()).hexdigest()


class VisualTokenCache:
    """Keyed by pixels alone, because no checkpoint changes the vision encoder."""

    def __init__(self, encoder: Encoder, capacity: int = 32) -> None:
        self.encoder, self._capacity = encoder, capacity
        self._entries: OrderedDict[str, EncodedView] = OrderedDict()
        self._cancelled_ms: deque[tuple[str, float]] = deque(maxlen=MAX_RESUMABLE_VIEWS)

    def encode(
        self, views: Sequence[Pixels], cancelled: CancelCheck = not_cancelled
    ) -> tuple[list[torch.Tensor], float]:
        """Return each view's tokens, and their total encoding time in ms, even if cached."""
        encoded = []
        for view in views:
            if (key := array_digest(view)) not in self._entries:
                self._entries[key] = self._resume(key, view, cancelled)
            self._entries.move_to_end(key)
            encoded.append(self._entries[key])
            if len(self._entries) > self._capacity:
                self._entries.popitem(last=False)
        return [entry.tokens for entry in encoded], sum(entry.encode_ms for entry in encoded)

    def _resume(self, key: str, view: Pixels, cancelled: CancelCheck) -> EncodedView:
        """Encode a view, and add the time of any earlier, cancelled attempts at it."""
        started_s = time.perf_counter()
        try:
            tokens, encode_ms = self._encode_uncached(key, view, cancelled)
        except WorkCancelledError:
            self._cancelled_ms.append((key, (time.perf_counter() - started_s) * 1000))
            raise
        earlier_ms = sum(ms for earlier_key, ms in self._cancelled_ms if earlier_key == key)
        return EncodedView(tokens, encode_ms + earlier_ms)

    @torch.inference_mode()
    def _encode_uncached(self, key: str, view: Pixels, cancelled: CancelCheck) -> EncodedView:
        """Run the encoder. A subclass may first look `key` up in a slower cache."""
        started_s = time.perf_counter()
        tokens = self.encoder(view, cancelled)
        float(tokens[0, 0])  # Waits for a GPU to finish.
        return EncodedView(tokens, (time.perf_counter() - started_s) * 1000)
