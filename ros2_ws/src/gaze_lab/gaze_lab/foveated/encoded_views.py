"""Runs the vision encoder and the segmenter on the training views, and keeps the results on disk.

This is the slow part of training, so a run that was stopped continues from the views it has saved.
"""

import os
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from safetensors.torch import save
from torch.nn import functional
from tqdm import tqdm

from gaze_core.files.text import write_atomically
from gaze_lab.foveated.views import random_view
from gaze_sim.coco import Photograph
from gaze_vlm.grounding.proposals import GRID_CELLS, propose
from gaze_vlm.grounding.segmenter import ImageEmbeddings, decode_masks, embed_images, load_segmenter
from gaze_vlm.models.local import LocalModel
from gaze_vlm.settings import MethodSettings, ModelSettings

_MAX_WORKERS = 8
_PROMPT_GRID, _MAX_FOUND = 4, 4
_FOUND_AREA_FRACTIONS = (0.005, 0.4)
_MIN_PREDICTED_IOU, _MAX_OVERLAP = 0.6, 0.2


def encode_views(
    photographs: Sequence[Photograph], views_each: int, model_name: str, folder: Path
) -> list[tuple[Photograph, Path]]:
    """Return each view's photograph and file. `_encode_view` says what a file holds."""
    views = [(each, number) for number in range(views_each) for each in photographs]
    paths = [folder / f"{each.id}-{number}.safetensors" for each, number in views]
    missing = [(*view, path) for view, path in zip(views, paths, strict=True) if not path.exists()]
    workers = min(os.cpu_count() or 1, _MAX_WORKERS)
    with ProcessPoolExecutor(workers, get_context("spawn"), cv2.setNumThreads, (1,)) as pool:
        done = pool.map(partial(_encode_view, model_name), *zip(*missing, strict=True))
        list(tqdm(done, "Encoding views", len(missing), disable=None))
    return [(each, path) for (each, _), path in zip(views, paths, strict=True)]


@torch.inference_mode()
def _encode_view(model_name: str, photograph: Photograph, number: int, path: Path) -> None:
    """Save the view's `patches`, and the `found_masks` of things that have no annotation.

    For each simulated question, also save its object's index (`objects`), its `true_masks`, and
    the segmenter's `proposal_masks` with their `proposal_features`. Masks run from 0 to 255.
    """
    view = random_view(photograph, [photograph.id, number])
    model = _model(model_name)
    assert model.object_tokens
    (patches,), _ = model.object_tokens.patch_cache.encode([view.pixels])
    segmenter = load_segmenter(MethodSettings.segmenter, MethodSettings.segmenter_px)
    embeddings = embed_images(segmenter, [view.pixels])
    found = _unannotated_masks(segmenter, embeddings, torch.from_numpy(view.annotated))
    tensors = {"patches": patches.half(), "found_masks": _as_bytes(found)}
    if questions := view.questions:
        repeated = [maps[[0] * len(questions)] for maps in embeddings]
        proposals = propose(segmenter, repeated, [each.referent for each in questions])
        tensors |= {
            "objects": torch.tensor([each.index for each in questions]),
            "true_masks": _as_bytes(torch.tensor(np.array([each.mask for each in questions]))),
            "proposal_masks": _as_bytes(proposals.masks),
            "proposal_features": proposals.features,
        }
    write_atomically(path, save({name: each.contiguous() for name, each in tensors.items()}))


def _unannotated_masks(
    segmenter: Any, embeddings: ImageEmbeddings, annotated: torch.Tensor
) -> torch.Tensor:
    """The segmenter's most confident masks from a grid of points, away from all annotations."""
    steps = (np.arange(_PROMPT_GRID) + 0.5) / _PROMPT_GRID
    prompts = np.stack(np.meshgrid(steps, steps), -1).reshape(1, -1, 1, 2)
    logits, ious = decode_masks(segmenter, embeddings, prompts)
    masks = functional.interpolate(logits, GRID_CELLS, mode="bilinear")[0] > 0
    taken, kept = annotated.clone(), list[int]()
    for index in ious[0].argsort(descending=True).tolist():
        mask, (least, most) = masks[index], _FOUND_AREA_FRACTIONS
        is_usable = ious[0, index] > _MIN_PREDICTED_IOU and least < mask.float().mean() < most
        if is_usable and taken[mask].float().mean() < _MAX_OVERLAP and len(kept) < _MAX_FOUND:
            taken |= mask
            kept.append(index)
    return masks[kept].float()


def _as_bytes(masks: torch.Tensor) -> torch.Tensor:
    return (255 * masks).round().byte()


@cache
def _model(name: str) -> LocalModel:
    settings = ModelSettings(name, "cpu", decoder="torch", threads=1)
    return LocalModel(settings)
