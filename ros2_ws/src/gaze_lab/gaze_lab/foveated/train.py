"""The whole training: first the mask ranker, and then a SmolVLM's name probe on its masks."""

import json
from pathlib import Path

import torch
from safetensors.torch import save

from gaze_core.errors import InputError
from gaze_core.files.text import write_atomically
from gaze_lab.foveated.encoded_views import encode_views
from gaze_lab.foveated.probe_training import train_probe
from gaze_lab.foveated.ranker_training import mask_iou, proposal_ious, ranked_masks, train_ranker
from gaze_lab.foveated.training_data import TrainingData
from gaze_sim.coco import CocoDataset, split_of
from gaze_vlm.grounding.ranker import RANKER_FILE
from gaze_vlm.preset import find_preset
from gaze_vlm.settings import ModelSettings

_RANKER_STEPS = 500


def train(folder: Path, out: Path, views: int, model_name: str) -> None:
    """Train both, and write their weights to `out`. Each file records its validation score."""
    if not find_preset(ModelSettings(model_name)).selects_tokens:
        raise InputError(f"{model_name}: a name probe needs a preset with selects_tokens on.")
    annotated = CocoDataset(folder).photographs.values()
    photographs = [each for each in annotated if each.objects and split_of(each.id) == "train"]
    if not photographs:
        raise InputError(f"{folder}: no photograph of the training split has an outline.")
    data = TrainingData(encode_views(photographs, views, model_name, out / "views"))

    torch.manual_seed(0)
    ious, rows = proposal_ious(data.proposal_masks, data.true_masks), data.is_training
    ranker = train_ranker(data.proposal_features[rows], ious[rows], _RANKER_STEPS)
    masks = ranked_masks(ranker, data.proposal_masks, data.proposal_features)
    mean_iou = mask_iou(masks, data.true_masks)[data.is_validation].mean().item()
    _write(out / RANKER_FILE.name, ranker, f"mean IoU {mean_iou:.3f}")

    probe, accuracy = train_probe(data, masks)
    _write(
        out / "name_probe.safetensors",
        probe,
        f"{accuracy:.1%} right",
        names=json.dumps(probe.names),
    )


def _write(path: Path, module: torch.nn.Module, validation: str, **metadata: str) -> None:
    write_atomically(path, save(module.state_dict(), {"validation": validation, **metadata}))
    print(f"Wrote {path}. Validation: {validation}.")
