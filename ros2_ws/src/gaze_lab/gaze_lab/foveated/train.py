"""Makes both files of weights: the name embeddings, and the mask ranker."""

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import save

from gaze_core.errors import InputError
from gaze_core.files.text import write_atomically
from gaze_lab.datasets.visual_search import TRIALS_FILE, search_trials
from gaze_lab.foveated.name_embeddings import vocabulary, write_name_embeddings
from gaze_lab.foveated.ranker_data import Examples, search_examples, simulated_examples
from gaze_lab.foveated.ranker_training import train_ranker
from gaze_sim.coco import CocoDataset, split_of
from gaze_vlm.grounding.ranker import RANKER_FILE
from gaze_vlm.grounding.recognizer import NAMES_FILE

_RANKER_STEPS = 250
_SEARCHES_PER_ROOM, _SEARCH_REPEATS = 9, 3
_VALIDATION_PERIOD = 8
"""Every eighth photograph is kept for validation."""


def train(folder: Path, out: Path, views: int, leave_out: Sequence[str] = ()) -> None:
    """Write both files to `out`. Name embeddings that are already there are kept.

    The ranker also learns from any subfolder of `folder` that holds real search scanpaths.
    """
    coco = CocoDataset(folder)
    left_out = coco.check_categories(leave_out, "--leave-out")
    annotated = (each for each in coco.photographs.values() if each.objects)
    photographs = [each for each in annotated if split_of(each.id) == "train"]
    if not photographs:
        raise InputError(f"{folder}: no photograph of the training split has an outline.")
    if not (out / NAMES_FILE.name).exists():
        write_name_embeddings(out / NAMES_FILE.name, vocabulary())

    (features, ious), targets = simulated_examples(photographs, views, out / "views")
    held_out = sorted(each.id for each in photographs)[_VALIDATION_PERIOD - 1 :: _VALIDATION_PERIOD]
    is_validation = torch.tensor([photograph.id in held_out for photograph, _ in targets])
    is_training = ~is_validation & torch.tensor([t.category not in left_out for _, t in targets])
    if not is_training.any():
        raise InputError("--leave-out leaves no object to train on.")

    parts = [Examples(features[is_training], ious[is_training])]
    for path in sorted(folder.glob(f"*/{TRIALS_FILE}")):
        trials = list(search_trials(path.parent, "train", _SEARCHES_PER_ROOM))
        parts += [search_examples(trials, out / path.parent.name)] * _SEARCH_REPEATS
    torch.manual_seed(0)
    training = Examples(*map(torch.cat, zip(*parts, strict=True)))
    ranker = train_ranker(training.features, training.scores, _RANKER_STEPS)
    chosen = ranker(features[is_validation]).argmax(-1, keepdim=True)
    validation = f"mean IoU {ious[is_validation].take_along_dim(chosen, -1).mean():.3f}"
    write_atomically(out / RANKER_FILE.name, save(ranker.state_dict(), {"validation": validation}))
    print(f"Wrote {NAMES_FILE.name} and {RANKER_FILE.name} to {out}. Validation: {validation}.")
