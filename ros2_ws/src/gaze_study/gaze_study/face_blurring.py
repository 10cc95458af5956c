"""Face blurring for shared videos, using the CenterFace detector of the deface library."""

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
_MIN_CONFIDENCE = 0.2
"""Low, as in deface itself, because a false detection costs less than a missed face."""
_MARGIN = 0.3
"""Added on each side of a face, as a fraction of its size."""
_BLUR_GRID = (4, 4)
_NO_FACES = np.zeros((0, 4), np.float32)


class FaceBlurrer:
    """Detects and blurs faces in video. Construction raises InputError if deface is missing."""

    def __init__(self) -> None:
        try:
            from deface.centerface import CenterFace
        except ImportError:
            # deface's dependencies would install a second OpenCV build over ours.
            raise InputError("Blurring faces needs: pip install --no-deps deface") from None
        with redirect_stdout(io.StringIO()):
            self._detector = CenterFace(None, None, "onnxrt", "CPUExecutionProvider")

    def blur_video(self, frames: Iterable[tuple[T, Pixels]]) -> Iterator[tuple[T, Pixels]]:
        """Blur the faces in (key, image) pairs, passing each key through unchanged.

        A detected face is also blurred in the previous and next frames, in case it is missed there.
        """
        detections = ((key, pixels, self._detect(pixels)) for key, pixels in frames)
        previous_boxes = _NO_FACES
        for current, following in pairwise(chain(detections, [None])):
            assert current
            key, pixels, boxes = current
            next_boxes = following[2] if following else _NO_FACES
            yield key, _blur_boxes(pixels, np.vstack([previous_boxes, boxes, next_boxes]))
            previous_boxes = boxes

    def _detect(self, pixels: Pixels) -> NDArray[np.float32]:
        """Return face boxes of shape (faces, 4): left, top, right and bottom, in pixels."""
        return np.asarray(self._detector(pixels, _MIN_CONFIDENCE)[0][:, :4])


def _blur_boxes(pixels: Pixels, boxes: NDArray[np.float32]) -> Pixels:
    """Return a copy with each box reduced to a coarse grid of colours, which discards detail."""
    pixels = pixels.copy()
    margins = _MARGIN * (boxes[:, 2:] - boxes[:, :2])
    expanded = np.hstack([boxes[:, :2] - margins, boxes[:, 2:] + margins + 1])
    for x0, y0, x1, y1 in expanded.clip(0).astype(int):
        face = pixels[y0:y1, x0:x1]
        if face.size:
            grid = cv2.resize(face, _BLUR_GRID, interpolation=cv2.INTER_AREA)
            face[:] = cv2.resize(grid, face.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    return pixels
