"""The visual tokens of the last few views, so that none is encoded twice."""

import hashlib
import time
from collections import OrderedDict
from collections.abc import Sequence

import numpy as np
import torch

from gaze_core.records import Pixels
from gaze_vlm.models.dropping import Dropped, never
from gaze_vlm.models.engines import Encoder

Encoded = tuple[torch.Tensor, float]
"""A view's tokens, and the milliseconds that making them took."""

_REMEMBERED = 32


def digest(values: np.ndarray) -> str:
    return hashlib.sha256(repr(values.shape).encode() + values.tobytes()).hexdigest()


class ViewTokens:
    """No checkpoint changes the vision encoder, so tokens hold for all of them."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self._remembered: OrderedDict[str, Encoded] = OrderedDict()

    def of(
        self, views: Sequence[Pixels], dropped: Dropped = never
    ) -> tuple[list[torch.Tensor], float]:
        """Each view's tokens, and the milliseconds that they all took, whenever that was."""
        found = []
        for view in views:
            if (key := digest(view)) not in self._remembered:
                self._remembered[key] = self.make(view, dropped)
            self._remembered.move_to_end(key)
            found.append(self._remembered[key])
            if len(self._remembered) > _REMEMBERED:
                self._remembered.popitem(last=False)
        return [tokens for tokens, _ in found], sum(ms for _, ms in found)

    @torch.inference_mode()
    def make(self, view: Pixels, dropped: Dropped = never) -> Encoded:
        started = time.perf_counter()
        tokens = self.encoder(view, dropped)
        float(tokens[0, 0])  # Waits for a GPU to finish.
        return tokens, (time.perf_counter() - started) * 1000
