"""Blurring faces, which the deface library finds."""

import io
from collections.abc import Iterable, Iterator
from contextlib import redirect_stdout
from itertools import chain, pairwise
from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from gaze_core.errors import InputError
from gaze_core.records import Pixels

T = TypeVar("T")
_CONFIDENCE = 0.2
"""Low, as in deface itself: a blurred cup costs less than a face that shows."""
_MARGIN, _CELLS = 0.3, 4
_NO_FACES = np.zeros((0, 4), np.float32)


class FaceBlurrer:
    def __init__(self) -> None:
        try:
            from deface.centerface import CenterFace
        except ImportError:
            # With its dependencies it would put a second OpenCV over ours.
            raise InputError("Blurring faces needs: pip install --no-deps deface") from None
        with redirect_stdout(io.StringIO()):
            self._find = CenterFace(None, None, "onnxrt", "CPUExecutionProvider")

    def boxes(self, pixels: Pixels) -> NDArray[np.float32]:
        return np.asarray(self._find(pixels, _CONFIDENCE)[0][:, :4])

    def blurred(self, video: Iterable[tuple[T, Pixels]]) -> Iterator[tuple[T, Pixels]]:
        """A face found in a frame is blurred in its neighbours too, where it may be missed."""
        found = ((key, pixels, self.boxes(pixels)) for key, pixels in video)
        before = _NO_FACES
        for now, after in pairwise(chain(found, [None])):
            assert now
            key, pixels, own = now
            yield key, blur(pixels, np.vstack([before, own, after[2] if after else _NO_FACES]))
            before = own


def blur(pixels: Pixels, boxes: NDArray[np.float32]) -> Pixels:
    """Each box, with a margin, is reduced to a few colours from which nothing can be restored."""
    pixels = pixels.copy()
    margins = _MARGIN * (boxes[:, 2:] - boxes[:, :2])
    grown = np.hstack([boxes[:, :2] - margins, boxes[:, 2:] + margins + 1])
    for x0, y0, x1, y1 in grown.clip(0).astype(int):
        if (face := pixels[y0:y1, x0:x1]).size:
            cells = cv2.resize(face, (_CELLS, _CELLS), interpolation=cv2.INTER_AREA)
            face[:] = cv2.resize(cells, face.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    return pixels
