"""The two trainings: the mask ranker, and a SmolVLM's region adapter."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save

from gaze_core.errors import InputError
from gaze_core.files.digests import json_digest
from gaze_core.files.text import write_atomically
from gaze_lab.distillation.adapter_training import train_adapter
from gaze_lab.distillation.batched_model import BatchedModel
from gaze_lab.distillation.photographs import read_photographs, with_found_objects
from gaze_lab.distillation.ranker_training import propose_for_all, train_ranker
from gaze_lab.distillation.teacher import teach
from gaze_lab.distillation.training_data import TrainingData, ranked_masks
from gaze_vlm.grounding.ranker import RANKER_FILE, load_ranker
from gaze_vlm.grounding.segmenter import load_segmenter
from gaze_vlm.models.hardware import choose_device
from gaze_vlm.models.local import LocalModel
from gaze_vlm.settings import MethodSettings, ModelSettings

LEFT_OUT = (
    "baseball bat",
    "bowl",
    "couch",
    "giraffe",
    "motorcycle",
    "sandwich",
    "suitcase",
    "truck",
)
"""Categories that are never taught, so that the result can be tested on unseen ones."""
_FINDING_PX = 512


def make_ranker(folders: Sequence[Path], out: Path, views: int, steps: int) -> None:
    """Train on the annotated objects. The slow part, proposing masks, is saved for a rerun."""
    photographs = [
        replace(each, objects=kept)
        for each in read_photographs(folders)
        if (kept := [instance for instance in each.objects if instance.category not in LEFT_OUT])
    ]
    if not photographs:
        raise InputError("The ranker needs photographs with outlines, in an instances.json.")
    out.mkdir(parents=True, exist_ok=True)
    key = json_digest([views, *(each.path.name for each in photographs)])[:12]
    if not (saved := out / f"proposals-{key}.safetensors").exists():
        data = TrainingData(photographs, views, torch.device(choose_device(ModelSettings())))
        proposals = propose_for_all(_segmenter(MethodSettings.segmenter_px), data.views)
        tensors = {"features": proposals.features, "ious": data.proposal_ious(proposals)}
        write_atomically(saved, save(tensors))
    torch.manual_seed(0)
    ranker = train_ranker(steps=steps, **(tensors := load_file(saved)))
    record = {"photographs": len(photographs), "questions": len(tensors["ious"]), "steps": steps}
    _write(out / RANKER_FILE.name, ranker, record)


def make_adapter(
    folders: Sequence[Path], out: Path, views: int, steps: int, batch: int, model_name: str
) -> None:
    """Distil the base model's answers about tight crops, on the shipped ranker's masks."""
    torch.manual_seed(0)
    photographs = read_photographs(folders)
    out.mkdir(parents=True, exist_ok=True)
    model = BatchedModel(LocalModel(ModelSettings(model_name, encoder="torch", decoder="torch")))
    find = partial(with_found_objects, segmenter=_segmenter(_FINDING_PX), leave_out=LEFT_OUT)
    with ThreadPoolExecutor(4) as pool:
        photographs = [each for each in pool.map(find, photographs) if each.objects]
        lessons = pool.submit(teach, model, photographs)
        data = TrainingData(photographs, views, model.network.device)
    proposals = propose_for_all(_segmenter(MethodSettings.segmenter_px), data.views)
    masks = ranked_masks(load_ranker(model.network.device), proposals)
    samples = data.adapter_samples(model.encode([view.pixels for view in data.views]), masks)
    adapter = train_adapter(model, samples, lessons.result(), steps, batch)
    record = {"photographs": len(photographs), "questions": len(masks), "steps": steps}
    _write(out / "region_adapter.safetensors", adapter, record)


def _segmenter(side_px: int) -> Any:
    return load_segmenter(MethodSettings.segmenter, side_px).to(choose_device(ModelSettings()))


def _write(path: Path, module: torch.nn.Module, record: dict[str, int]) -> None:
    tensors = {name: tensor.half().cpu() for name, tensor in module.state_dict().items()}
    write_atomically(path, save(tensors, {"training": json.dumps(record)}))
    print(f"Wrote {path}.")
