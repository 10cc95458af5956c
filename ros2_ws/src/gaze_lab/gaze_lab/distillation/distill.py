"""The whole training: find objects, simulate gaze, fit the ranker, then distil the adapter."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import save

from gaze_core.files.text import write_atomically
from gaze_core.inference.hub import fingerprint, model_folder
from gaze_lab.distillation.adapter_training import train_adapter
from gaze_lab.distillation.batched_model import BatchedModel
from gaze_lab.distillation.photographs import read_photographs, with_found_objects
from gaze_lab.distillation.ranker_training import propose_for_all, train_ranker
from gaze_lab.distillation.teacher import teach
from gaze_lab.distillation.training_data import TrainingData, ranked_masks
from gaze_vlm.grounding.segmenter import load_segmenter
from gaze_vlm.models.local import LocalModel
from gaze_vlm.settings import MethodSettings, ModelSettings
from gaze_vlm.weights import RANKER_FILE, adapter_file_name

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
_FINDING_PX, _TOKEN_GRID = 512, 4


@dataclass(frozen=True)
class Plan:
    """The defaults made the weights that ship. They need a GPU with 40 GB of memory."""

    model: str = "smolvlm-256m"
    segmenter: str = MethodSettings.segmenter
    views: int = 12
    steps: int = 2000
    batch: int = 192


def distill(folders: Sequence[Path], out: Path, plan: Plan) -> None:
    """Write the ranker's and the adapter's weights to `out`, using only training photographs."""
    torch.manual_seed(0)
    photographs = read_photographs(folders)
    out.mkdir(parents=True, exist_ok=True)
    model = BatchedModel(LocalModel(ModelSettings(plan.model, encoder="torch", decoder="torch")))
    device = model.network.device
    finder = load_segmenter(plan.segmenter, _FINDING_PX).to(device)
    with ThreadPoolExecutor(4) as pool:
        find = partial(with_found_objects, segmenter=finder, leave_out=LEFT_OUT)
        photographs = [each for each in pool.map(find, photographs) if each.objects]
        lessons = pool.submit(teach, model, photographs)
        data = TrainingData(photographs, plan.views, device)
    record = asdict(plan) | {"photographs": len(photographs), "questions": len(data.objects)}

    segmenter = load_segmenter(plan.segmenter, MethodSettings.segmenter_px).to(device)
    proposals, labelled = propose_for_all(segmenter, data.views), data.is_labelled
    ious = data.proposal_ious(proposals)
    ranker = train_ranker(proposals.features[labelled], ious[labelled], plan.steps)
    _write(out / RANKER_FILE.name, ranker, record)

    patches = model.encode([view.pixels for view in data.views])
    samples = data.adapter_samples(patches, ranked_masks(ranker, proposals))
    adapter = train_adapter(model, samples, lessons.result(), _TOKEN_GRID, plan.steps, plan.batch)
    name = adapter_file_name(fingerprint(model_folder(model.preset.source)))
    _write(out / name, adapter, record)


def _write(path: Path, module: torch.nn.Module, record: dict[str, object]) -> None:
    tensors = {name: tensor.half().cpu() for name, tensor in module.state_dict().items()}
    write_atomically(path, save(tensors, {"training": json.dumps(record)}))
    print(f"Wrote {path}.")
