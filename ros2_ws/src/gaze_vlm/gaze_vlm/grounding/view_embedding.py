"""The part of grounding on a scene view that needs neither gaze nor words, and can run ahead."""

from functools import cache, lru_cache
from typing import Any, NamedTuple

import torch

from gaze_core.inference.hub import model_folder, revision
from gaze_core.records import Box, Frame, Pixels
from gaze_vlm.cancellation import CancelCheck, not_cancelled, raise_if_cancelled
from gaze_vlm.engines.int8_hiera import Int8Hiera
from gaze_vlm.grounding.recognizer import load_recognizer
from gaze_vlm.grounding.segmenter import ImageEmbeddings, load_segmenter, segmenter_input
from gaze_vlm.views import crop_frame

VIEW_SEGMENTER_PX = 448
"""The side of the segmenter's input for a scene view. The ranker was trained for it."""
_CACHED_VIEWS = 6
"""More than the synchronizer's recent scene views. Each takes 4 MB."""


class ViewEmbedding(NamedTuple):
    """The segmenter with its feature `maps` of a view, and the recognizer's `patches` of it."""

    segmenter: Any
    maps: ImageEmbeddings
    patches: torch.Tensor


def embed_pixels(pixels: Pixels, segmenter_source: str) -> ViewEmbedding:
    segmenter = load_segmenter(segmenter_source, VIEW_SEGMENTER_PX)
    maps = _segmenter_maps(pixels, segmenter_source)
    return ViewEmbedding(segmenter, maps, load_recognizer().encode(pixels))


def embed_view(
    frame: Frame, box: Box, segmenter_source: str, cancelled: CancelCheck = not_cancelled
) -> ViewEmbedding:
    """`embed_pixels` for a box of a frame. Each network's result is cached."""
    maps = _cached_maps(frame, box, segmenter_source)
    raise_if_cancelled(cancelled)
    segmenter = load_segmenter(segmenter_source, VIEW_SEGMENTER_PX)
    return ViewEmbedding(segmenter, maps, recognizer_patches(frame, box))


@lru_cache(3 * _CACHED_VIEWS)  # It also holds objects' crops.
def recognizer_patches(frame: Frame, box: Box) -> torch.Tensor:
    return load_recognizer().encode(crop_frame(frame, box))


@lru_cache(_CACHED_VIEWS)
def _cached_maps(frame: Frame, box: Box, source: str) -> ImageEmbeddings:
    return _segmenter_maps(crop_frame(frame, box), source)


@torch.inference_mode()
def _segmenter_maps(pixels: Pixels, source: str) -> ImageEmbeddings:
    segmenter = load_segmenter(source, VIEW_SEGMENTER_PX)
    on_cpu = segmenter.device.type == "cpu"
    encode = _int8_encoder(source) if on_cpu else segmenter.get_image_embeddings
    return list(encode(segmenter_input(segmenter, pixels)))


@cache
def _int8_encoder(source: str) -> Int8Hiera:
    segmenter = load_segmenter(source, VIEW_SEGMENTER_PX)
    return Int8Hiera(segmenter, revision(model_folder(source)), torch.get_num_threads())
