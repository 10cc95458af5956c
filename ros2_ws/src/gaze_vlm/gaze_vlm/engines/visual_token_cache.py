"""The visual tokens of the last few views, so that none is encoded twice."""

import hashlib
import time
from collections import OrderedDict, deque
from collections.abc import Callable, Sequence

import numpy as np
import torch

from gaze_core.records import Pixels
from gaze_vlm.cancellation import CancelCheck, WorkCancelledError, never

Encoder = Callable[[Pixels, CancelCheck], torch.Tensor]
Encoded = tuple[torch.Tensor, float]
"""A view's tokens, and the milliseconds that making them took."""

BEGUN_VIEWS = 4
"""An encoder may take up so many dropped views again, so their time is kept for them."""
_REMEMBERED = 32


def digest(values: np.ndarray) -> str:
    return hashlib.sha256(repr(values.shape).encode() + values.tobytes()).hexdigest()


class VisualTokenCache:
    """No checkpoint changes the vision encoder, so tokens hold for all of them."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self._remembered: OrderedDict[str, Encoded] = OrderedDict()
        self._dropped_ms: deque[tuple[str, float]] = deque(maxlen=BEGUN_VIEWS)

    def of(
        self, views: Sequence[Pixels], dropped: CancelCheck = never
    ) -> tuple[list[torch.Tensor], float]:
        """Each view's tokens, and the milliseconds that they all took, whenever that was."""
        found = []
        for view in views:
            if (key := digest(view)) not in self._remembered:
                self._remembered[key] = self._finish(key, view, dropped)
            self._remembered.move_to_end(key)
            found.append(self._remembered[key])
            if len(self._remembered) > _REMEMBERED:
                self._remembered.popitem(last=False)
        return [tokens for tokens, _ in found], sum(ms for _, ms in found)

    def _finish(self, key: str, view: Pixels, dropped: CancelCheck) -> Encoded:
        started = time.perf_counter()
        try:
            tokens, took_ms = self.make(view, dropped)
        except WorkCancelledError:
            self._dropped_ms.append((key, (time.perf_counter() - started) * 1000))
            raise
        return tokens, took_ms + sum(ms for each, ms in self._dropped_ms if each == key)

    @torch.inference_mode()
    def make(self, view: Pixels, dropped: CancelCheck = never) -> Encoded:
        started = time.perf_counter()
        tokens = self.encoder(view, dropped)
        float(tokens[0, 0])  # Waits for a GPU to finish.
        return tokens, (time.perf_counter() - started) * 1000
