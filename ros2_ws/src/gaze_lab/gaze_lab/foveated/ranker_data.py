"""The ranker's examples: mask proposals for simulated questions, which are kept on disk.

Making them is the slow part of training, so a run that was stopped continues from its saved views.
"""

import os
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from safetensors.torch import load_file, save
from tqdm import tqdm

from gaze_core.errors import InputError
from gaze_core.files.text import write_atomically
from gaze_lab.foveated.views import random_view
from gaze_sim.coco import ObjectInstance, Photograph
from gaze_vlm.grounding.proposals import propose
from gaze_vlm.grounding.view_embedding import embed_pixels
from gaze_vlm.settings import MethodSettings

_MAX_WORKERS = 8


class Examples(NamedTuple):
    """Each field has one row for each question. Masks run from 0 to 255."""

    targets: list[tuple[Photograph, ObjectInstance]]
    true_masks: torch.Tensor
    proposal_masks: torch.Tensor
    proposal_features: torch.Tensor


def make_examples(photographs: Sequence[Photograph], views_each: int, folder: Path) -> Examples:
    """Ask about the objects in random views of the photographs. Each view is a file in `folder`."""
    views = [(each, number) for number in range(views_each) for each in photographs]
    paths = [folder / f"{each.id}-{number}.safetensors" for each, number in views]
    missing = [(*view, path) for view, path in zip(views, paths, strict=True) if not path.exists()]
    workers = min(os.cpu_count() or 1, _MAX_WORKERS)
    with ProcessPoolExecutor(workers, get_context("spawn"), _use_one_thread) as pool:
        done = pool.map(_save_view, *zip(*missing, strict=True))
        list(tqdm(done, "Segmenting views", len(missing), disable=None))
    saved = zip(views, map(load_file, paths), strict=True)
    asked = [(photograph, tensors) for (photograph, _), tensors in saved if tensors]
    if not asked:
        raise InputError("No outlined object is large enough to ask about.")
    targets = [(p, p.objects[index]) for p, tensors in asked for index in tensors["objects"]]
    columns = (torch.cat([tensors[name] for _, tensors in asked]) for name in Examples._fields[1:])
    return Examples(targets, *columns)


@torch.inference_mode()
def _save_view(photograph: Photograph, number: int, path: Path) -> None:
    """Save `Examples`' tensors, and each question's index in the photograph's `objects`."""
    view, tensors = random_view(photograph, [photograph.id, number]), {}
    if questions := view.questions:
        embedding = embed_pixels(view.pixels, MethodSettings.segmenter)
        proposals = propose(embedding, [each.referent for each in questions])
        tensors = {
            "objects": torch.tensor([each.index for each in questions]),
            "true_masks": _as_bytes(torch.tensor(np.array([each.mask for each in questions]))),
            "proposal_masks": _as_bytes(proposals.masks),
            "proposal_features": proposals.features,
        }
    write_atomically(path, save({name: each.contiguous() for name, each in tensors.items()}))


def _as_bytes(masks: torch.Tensor) -> torch.Tensor:
    return (255 * masks).round().byte()


def _use_one_thread() -> None:
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
