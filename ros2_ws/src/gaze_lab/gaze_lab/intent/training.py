"""Fits the classifier's weights to examples. The sentence encoder stays as it is."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import torch
from safetensors.torch import save
from torch.nn import functional
from tqdm import tqdm

from gaze_core.errors import InputError, writing
from gaze_core.files.text import require_file, write_atomically
from gaze_core.nlu.classifier import SHIPPED_WEIGHTS, forward, read_weights
from gaze_core.nlu.encoder import SentenceEncoder, equally_long
from gaze_core.nlu.labels import LABELS, Role
from gaze_lab.intent.corpora import CORPORA
from gaze_lab.intent.own_examples import read_own_examples
from gaze_lab.intent.patterns import Example, pattern_examples

_HIDDEN, _CONTEXT = 256, 96
_BATCH, _BATCHES_PER_STEP, _EPOCHS = 16, 8, 13
"""A batch's sentences are equally long, and so alike. A step therefore takes several."""
_RATE, _WEIGHT_DECAY, _DROPOUT, _SMOOTHING = 3e-3, 0.1, 0.15, 0.02
_OWN_COPIES, _OWN_REPEATS = 9, 10
"""A user gives few sentences, so each weighs more, and is seen more often."""
_UNKNOWN_ROLE = -100


class Batch(NamedTuple):
    """Each has a row for each sentence. `allowed` is true for the labels that it may have."""

    states: torch.Tensor
    allowed: torch.Tensor
    roles: torch.Tensor
    weights: torch.Tensor


def train(out: Path, examples: Path | None = None, wordings: Path | None = None) -> None:
    """Train on the shipped patterns, a user's `examples`, and the corpora in `wordings`."""
    if out.is_dir():
        raise InputError(f"{out} is a folder. Give --out a file name, such as intent.safetensors.")
    own = encode(read_own_examples(examples) * _OWN_COPIES) if examples else []
    if wordings:
        for name in CORPORA:
            require_file(wordings / f"{name}.jsonl")
        public = [each for read in CORPORA.values() for each in read(wordings)]
        weights = fit(encode([*pattern_examples(), *public]) + own * _OWN_REPEATS)
    else:
        weights = fit(
            encode(pattern_examples()) + own * _OWN_REPEATS, read_weights(SHIPPED_WEIGHTS)
        )
    with writing(out):
        write_weights(out, weights)


def encode(examples: Iterable[Example]) -> list[Batch]:
    """An example that is given several times is encoded once, and counts for more."""
    counts, encoder = Counter(examples), SentenceEncoder(torch.get_num_threads())
    distinct = list(counts)
    Random(0).shuffle(distinct)
    tokens, batches = [encoder.tokenize(each.text.split()) for each in distinct], []
    for indices in tqdm(equally_long(tokens, _BATCH), "Encoding sentences", disable=None):
        rows = [(distinct[index], tokens[index]) for index in indices]
        roles = [[e.roles[i] if e.roles else _UNKNOWN_ROLE for i in t.words] for e, t in rows]
        batch = Batch(
            torch.from_numpy(encoder.encode([each for _, each in rows])).half(),
            torch.tensor([[label in each.labels for label in LABELS] for each, _ in rows]),
            torch.tensor(roles, dtype=torch.long),
            torch.tensor([counts[each] for each, _ in rows]).sqrt(),
        )
        batches.append(batch)
    return batches


def fit(
    batches: Sequence[Batch], start: Mapping[str, Any] | None = None
) -> dict[str, torch.Tensor]:
    """Train from random weights, or for a shorter time from `start`."""
    torch.manual_seed(0)
    initial = start or _random_weights(batches[0].states.shape[-1])
    weights = {
        name: torch.as_tensor(each).clone().requires_grad_() for name, each in initial.items()
    }
    epochs, rate = (_EPOCHS // 3, _RATE / 3) if start else (_EPOCHS, _RATE)
    order = torch.cat([torch.randperm(len(batches)) for _ in range(epochs)])
    steps = order.split(_BATCHES_PER_STEP)
    optimizer = torch.optim.AdamW(weights.values(), weight_decay=_WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, rate, len(steps), pct_start=0.1)
    for step in tqdm(steps, "Training", disable=None):
        optimizer.zero_grad()
        torch.stack([_loss(weights, batches[index]) for index in step]).sum().backward()
        optimizer.step()
        schedule.step()
    return {name: values.detach() for name, values in weights.items()}


def write_weights(path: Path, weights: Mapping[str, torch.Tensor]) -> None:
    write_atomically(path, save({name: values.half() for name, values in weights.items()}))


def _loss(weights: Mapping[str, torch.Tensor], batch: Batch) -> torch.Tensor:
    kept = torch.rand(len(batch.states), 1, batch.states.shape[-1]) > _DROPOUT
    labels, roles = forward(weights, batch.states * (kept / (1 - _DROPOUT)))
    log_probabilities = labels.log_softmax(-1)
    of_allowed = log_probabilities.masked_fill(~batch.allowed, -torch.inf).logsumexp(-1)
    of_labels = -of_allowed - _SMOOTHING * log_probabilities.mean(-1)
    of_roles = functional.cross_entropy(roles.mT, batch.roles, reduction="none").mean(-1)
    loss: torch.Tensor = (of_labels + 2 * of_roles) @ batch.weights
    return loss


def _random_weights(features: int) -> dict[str, torch.Tensor]:
    matrices = {
        "tokens": (features, _HIDDEN),
        "peaks": (_HIDDEN, len(LABELS)),
        "means": (features, len(LABELS)),
        "neighbours": (3, _HIDDEN, _CONTEXT),
        "sentence": (_HIDDEN, _CONTEXT),
        "roles": (_CONTEXT, len(Role)),
    }
    biases = {"tokens_bias": _HIDDEN, "labels_bias": len(LABELS), "roles_bias": len(Role)}
    weights = {name: torch.randn(shape) / shape[-2] ** 0.5 / 2 for name, shape in matrices.items()}
    return weights | {name: torch.zeros(size) for name, size in biases.items()}
