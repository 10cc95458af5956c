"""Trains the region adapter, so that the frozen model answers from a wide view like the teacher."""

import random
from dataclasses import dataclass

import torch
from torch.nn import functional
from tqdm import trange

from gaze_lab.distillation.batched_model import BatchedModel
from gaze_lab.distillation.teacher import Lesson, Lessons
from gaze_vlm.models.region_adapter import RegionAdapter

_LEARNING_RATE, _NAMING_SHARE = 1.5e-3, 0.6


@dataclass(frozen=True, eq=False)
class AdapterSamples:
    """Each sample is a mask on one of the encoded views, of one of the teacher's objects.

    `views`, `objects`, `masks` and `weights` have one row for each sample. `weights` says how often
    it is drawn.
    """

    patches: torch.Tensor
    views: torch.Tensor
    objects: torch.Tensor
    masks: torch.Tensor
    weights: torch.Tensor


def train_adapter(
    model: BatchedModel,
    samples: AdapterSamples,
    lessons: Lessons,
    steps: int,
    batch: int,
    token_count: int = 64,
) -> RegionAdapter:
    device, rng = samples.patches.device, random.Random(0)
    token_size = lessons.tokens.shape[-1]
    adapter = RegionAdapter(samples.patches.shape[-1], token_size, token_count).to(device)
    optimizer = torch.optim.AdamW(adapter.parameters(), betas=(0.9, 0.98), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, _LEARNING_RATE, steps, pct_start=0.1, cycle_momentum=False
    )
    for _ in trange(steps, desc="Training the adapter", disable=None):
        drawn = torch.multinomial(samples.weights, batch, replacement=True)
        objects = samples.objects[drawn]
        options = (lessons.by_object[index] for index in objects.tolist())
        chosen = [o[0] if rng.random() < _NAMING_SHARE else rng.choice(o[1:]) for o in options]
        tokens = model.adapt(adapter, samples.patches[samples.views[drawn]], samples.masks[drawn])
        _loss(model, chosen, tokens, lessons.tokens[objects]).backward()
        torch.nn.utils.clip_grad_norm_(adapter.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    return adapter.eval()


def _loss(
    model: BatchedModel, lessons: list[Lesson], tokens: torch.Tensor, teacher_tokens: torch.Tensor
) -> torch.Tensor:
    """Cross-entropy with each lesson's mix of its own tokens and the teacher's probabilities."""
    exchanges = [(lesson.prompt, lesson.reply_ids) for lesson in lessons]
    logits = model.reply_logits(exchanges, tokens)
    with torch.no_grad():
        teacher = model.reply_logits(exchanges, teacher_tokens).softmax(-1)
    labels = logits.new_tensor([i for each in lessons for i in each.reply_ids], dtype=torch.long)
    label_weights = logits.new_tensor(
        [each.label_weight for each in lessons for _ in each.reply_ids]
    )
    hard, soft = (functional.cross_entropy(logits, t, reduction="none") for t in (labels, teacher))
    return soft.lerp(hard, label_weights).mean()
