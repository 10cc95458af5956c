"""Trains the mask ranker to prefer the proposals that overlap the true object most."""

from collections.abc import Sequence
from typing import Any

import torch
from tqdm import tqdm, trange

from gaze_lab.distillation.views import TrainingView
from gaze_vlm.grounding.proposals import Proposals, propose
from gaze_vlm.grounding.ranker import MaskRanker
from gaze_vlm.grounding.segmenter import embed_images

_VIEWS_PER_BATCH, _QUESTIONS_PER_STEP = 16, 256
_CHUNK = 2048
_LEARNING_RATE, _IOU_TEMPERATURE = 3e-3, 0.08


def propose_for_all(segmenter: Any, views: Sequence[TrainingView]) -> Proposals:
    """The proposals for every question of every view, in order."""
    masks, features = [], []
    for start in tqdm(range(0, len(views), _VIEWS_PER_BATCH), "Proposing masks", disable=None):
        batch = views[start : start + _VIEWS_PER_BATCH]
        owners = [index for index, view in enumerate(batch) for _ in view.questions]
        embeddings = [maps[owners] for maps in embed_images(segmenter, [v.pixels for v in batch])]
        referents = [question.referent for view in batch for question in view.questions]
        proposals = propose(segmenter, embeddings, referents)
        masks.append(proposals.masks.half())
        features.append(proposals.features)
    return Proposals(torch.cat(masks), torch.cat(features))


def mask_iou(masks: torch.Tensor, others: torch.Tensor) -> torch.Tensor:
    """The intersection over union of masks thresholded at a half. Leading axes broadcast."""
    masks, others = masks > 0.5, others > 0.5
    return (masks & others).sum((-1, -2)) / (masks | others).sum((-1, -2)).clamp(min=1)


def proposal_ious(proposals: Proposals, true_masks: torch.Tensor) -> torch.Tensor:
    """Each proposal's overlap with its question's object, as questions × proposals."""
    chunks = zip(proposals.masks.split(_CHUNK), true_masks.split(_CHUNK), strict=True)
    return torch.cat([mask_iou(masks, truth[:, None]) for masks, truth in chunks])


@torch.no_grad()
def ranked_masks(ranker: MaskRanker, proposals: Proposals) -> torch.Tensor:
    chunks = zip(*(part.split(_CHUNK) for part in proposals), strict=True)
    return torch.cat([ranker.vote(Proposals(*chunk)) for chunk in chunks])


def train_ranker(features: torch.Tensor, ious: torch.Tensor, steps: int) -> MaskRanker:
    """Fit a ranker. `features` is questions × proposals × features, and `ious` matches it."""
    ranker = MaskRanker(features.shape[-1]).to(features.device)
    ranker.feature_mean, ranker.feature_std = features.mean((0, 1)), features.std((0, 1)) + 1e-3
    optimizer = torch.optim.AdamW(ranker.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, _LEARNING_RATE, steps)
    targets, best_ious = (ious / _IOU_TEMPERATURE).softmax(-1), ious.amax(-1)
    for _ in trange(steps, desc="Training the ranker", disable=None):
        batch = torch.randint(len(features), (_QUESTIONS_PER_STEP,), device=features.device)
        cross_entropy = -(targets[batch] * (ranker(features[batch]) + 1e-9).log()).sum(-1)
        # A question with no good proposal has little to teach.
        (cross_entropy * best_ious[batch]).mean().backward()
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    return ranker.eval()
