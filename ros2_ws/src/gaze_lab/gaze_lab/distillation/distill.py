"""The whole training: first the mask ranker, and then a SmolVLM's region adapter on its masks."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save

from gaze_core.errors import InputError
from gaze_core.files.text import write_atomically
from gaze_lab.distillation.adapter_training import AdapterSamples, train_adapter
from gaze_lab.distillation.batched_model import BatchedModel
from gaze_lab.distillation.photographs import read_photographs, with_found_objects
from gaze_lab.distillation.ranker_training import (
    mask_iou,
    proposal_ious,
    propose_for_all,
    ranked_masks,
    train_ranker,
)
from gaze_lab.distillation.teacher import Lessons, teach
from gaze_lab.distillation.training_data import TrainingData
from gaze_lab.distillation.validation import naming_scores
from gaze_vlm.grounding.ranker import RANKER_FILE, MaskRanker
from gaze_vlm.grounding.segmenter import load_segmenter
from gaze_vlm.models.hardware import choose_device
from gaze_vlm.models.local import LocalModel
from gaze_vlm.settings import MethodSettings, ModelSettings

_FINDING_PX = 512
_MIN_IOU = 0.2
"""A ranked mask that overlaps its object less than this shows something else."""


def distill(
    folders: Sequence[Path], out: Path, views: int, steps: int, batch: int, model_name: str
) -> None:
    """Train both, and write their weights to `out`. Each file records its validation scores."""
    torch.manual_seed(0)
    out.mkdir(parents=True, exist_ok=True)
    model = BatchedModel(LocalModel(ModelSettings(model_name, encoder="torch", decoder="torch")))
    data, lessons = prepare(model, folders, views)
    ranker, masks = fit_ranker(data, MethodSettings.segmenter_px, steps)
    ious = mask_iou(masks, data.true_masks)
    _write(out / RANKER_FILE.name, ranker, {"mean_iou": ious[data.is_validation].mean().item()})

    patches = model.encode([view.pixels for view in data.views])
    adapter = train_adapter(model, adapter_samples(data, patches, masks), lessons, steps, batch)
    scores = naming_scores(model, partial(model.adapt, adapter), data, patches, masks)
    _write(out / "region_adapter.safetensors", adapter, scores)


def prepare(
    model: BatchedModel, folders: Sequence[Path], views: int
) -> tuple[TrainingData, Lessons]:
    """Find the photographs' objects, simulate questions about them, and ask the teacher."""
    photographs = read_photographs(folders)
    if not any(each.objects for each in photographs):
        raise InputError("The ranker needs photographs with outlines, in an instances.json.")
    find = partial(with_found_objects, segmenter=_segmenter(_FINDING_PX))
    with ThreadPoolExecutor(4) as pool:
        photographs = [each for each in pool.map(find, photographs) if each.objects]
        lessons = pool.submit(teach, model, photographs)
        return TrainingData(photographs, views, model.network.device), lessons.result()


def fit_ranker(
    data: TrainingData, segmenter_px: int, steps: int
) -> tuple[MaskRanker, torch.Tensor]:
    """Train the ranker on the annotated objects. Return it, and its mask for every question."""
    proposals = propose_for_all(_segmenter(segmenter_px), data.views)
    ious, rows = proposal_ious(proposals, data.true_masks), data.is_taught & data.is_labelled
    ranker = train_ranker(proposals.features[rows], ious[rows], steps)
    return ranker, ranked_masks(ranker, proposals)


def adapter_samples(
    data: TrainingData, patches: torch.Tensor, masks: torch.Tensor
) -> AdapterSamples:
    """Use the ranker's own imperfect masks where they found the object, and else the truth."""
    found = mask_iou(masks, data.true_masks) >= _MIN_IOU
    masks = torch.where(found[:, None, None], masks, data.true_masks)
    return AdapterSamples(patches, data.view_numbers, data.objects, masks, data.sampling_weights())


def _segmenter(side_px: int) -> Any:
    return load_segmenter(MethodSettings.segmenter, side_px).to(choose_device(ModelSettings()))


def _write(path: Path, module: torch.nn.Module, scores: dict[str, float]) -> None:
    tensors = {name: tensor.half().cpu() for name, tensor in module.state_dict().items()}
    write_atomically(path, save(tensors, {"validation": json.dumps(scores)}))
    print(f"Wrote {path}. Validation: {json.dumps(scores)}")
