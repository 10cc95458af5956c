"""The part of grounding on a scene view that needs neither gaze nor words, and can run ahead."""

from functools import cache
from typing import Any, NamedTuple

import torch
from cachetools import LRUCache, cached

from gaze_core.inference.hub import model_folder, revision
from gaze_core.records import Box, Frame, Pixels
from gaze_vlm.cancellation import CancelCheck, not_cancelled
from gaze_vlm.engines.int8_hiera import Int8Hiera
from gaze_vlm.grounding.recognizer import load_recognizer
from gaze_vlm.grounding.segmenter import ImageEmbeddings, load_segmenter, segmenter_input
from gaze_vlm.views import crop_frame

VIEW_SEGMENTER_PX = 448
"""The side of the segmenter's input for a scene view. The ranker was trained for it."""
_CACHED_VIEWS = 8
"""More than the synchronizer's recent scene views. Each takes 4 MB."""


class ViewEmbedding(NamedTuple):
    """The segmenter with its feature `maps` of a view, and the recognizer's `patches` of it."""

    segmenter: Any
    maps: ImageEmbeddings
    patches: torch.Tensor


def embed_pixels(pixels: Pixels, segmenter_source: str) -> ViewEmbedding:
    segmenter = load_segmenter(segmenter_source, VIEW_SEGMENTER_PX)
    maps = _segmenter_maps(pixels, segmenter_source, not_cancelled)
    return ViewEmbedding(segmenter, maps, load_recognizer().encode(pixels))


def embed_view(
    frame: Frame, box: Box, segmenter_source: str, cancelled: CancelCheck = not_cancelled
) -> ViewEmbedding:
    """`embed_pixels` for a box of a frame. Each network's result is cached."""
    segmenter = load_segmenter(segmenter_source, VIEW_SEGMENTER_PX)
    maps = _cached_maps(frame, box, segmenter_source, cancelled)
    return ViewEmbedding(segmenter, maps, recognizer_patches(frame, box, cancelled))


# This cache also holds objects' crops.
@cached(LRUCache(3 * _CACHED_VIEWS), key=lambda *arguments: arguments[:2])
def recognizer_patches(
    frame: Frame, box: Box, cancelled: CancelCheck = not_cancelled, /
) -> torch.Tensor:
    return load_recognizer().encode(crop_frame(frame, box), cancelled)


@cached(LRUCache(_CACHED_VIEWS), key=lambda *arguments: arguments[:3])
def _cached_maps(frame: Frame, box: Box, source: str, cancelled: CancelCheck, /) -> ImageEmbeddings:
    return _segmenter_maps(crop_frame(frame, box), source, cancelled)


@torch.inference_mode()
def _segmenter_maps(pixels: Pixels, source: str, cancelled: CancelCheck) -> ImageEmbeddings:
    segmenter = load_segmenter(source, VIEW_SEGMENTER_PX)
    normalized = segmenter_input(segmenter, pixels)
    if segmenter.device.type == "cpu":
        return _int8_encoder(source)(normalized, cancelled)
    return list(segmenter.get_image_embeddings(normalized))


@cache
def _int8_encoder(source: str) -> Int8Hiera:
    segmenter = load_segmenter(source, VIEW_SEGMENTER_PX)
    return Int8Hiera(segmenter, revision(model_folder(source)), torch.get_num_threads())
