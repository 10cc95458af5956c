"""The part of grounding on a scene view that needs neither gaze nor words, and can run ahead."""

from functools import lru_cache
from typing import Any, NamedTuple

import torch

from gaze_core.records import Box, Frame, Pixels
from gaze_vlm.grounding.recognizer import load_recognizer
from gaze_vlm.grounding.segmenter import ImageEmbeddings, embed_images, load_segmenter
from gaze_vlm.views import crop_frame

VIEW_SEGMENTER_PX = 448
"""The side of the segmenter's input for a scene view. The ranker was trained for it."""


class ViewEmbedding(NamedTuple):
    """The segmenter with its feature `maps` of a view, and the recognizer's `patches` of it."""

    segmenter: Any
    maps: ImageEmbeddings
    patches: torch.Tensor


def embed_pixels(pixels: Pixels, segmenter_source: str) -> ViewEmbedding:
    segmenter = load_segmenter(segmenter_source, VIEW_SEGMENTER_PX)
    maps = embed_images(segmenter, [pixels])
    return ViewEmbedding(segmenter, maps, load_recognizer().encode(pixels))


@lru_cache(6)
def embed_view(frame: Frame, box: Box, segmenter_source: str) -> ViewEmbedding:
    """The cache holds more than the synchronizer's recent scene views. Each takes 4 MB."""
    return embed_pixels(crop_frame(frame, box), segmenter_source)
