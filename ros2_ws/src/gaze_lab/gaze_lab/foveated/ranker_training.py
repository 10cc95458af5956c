"""Trains the mask ranker to prefer the proposals that overlap the true object most."""

import torch
from tqdm import trange

from gaze_vlm.grounding.ranker import MaskRanker, mask_iou, merge_masks

_QUESTIONS_PER_STEP = 256
_LEARNING_RATE, _IOU_TEMPERATURE = 3e-3, 0.08


def proposal_ious(proposal_masks: torch.Tensor, true_masks: torch.Tensor) -> torch.Tensor:
    """Each proposal's overlap with its question's object. Proposals' masks run from 0 to 255."""
    pairs = zip(proposal_masks, true_masks, strict=True)
    return torch.stack([mask_iou(masks / 255, truth) for masks, truth in pairs])


@torch.no_grad()
def ranked_masks(ranker: MaskRanker, masks: torch.Tensor, features: torch.Tensor) -> torch.Tensor:
    """The ranker's soft mask for each question. Proposals' masks run from 0 to 255."""
    chunks = zip(masks.split(_QUESTIONS_PER_STEP), features.split(_QUESTIONS_PER_STEP), strict=True)
    return torch.cat([merge_masks(each / 255, ranker(rest)) for each, rest in chunks])


def train_ranker(features: torch.Tensor, ious: torch.Tensor, steps: int) -> MaskRanker:
    """Fit a ranker. `features` is questions × proposals × features, and `ious` matches it."""
    ranker = MaskRanker(features.shape[-1])
    ranker.feature_mean, ranker.feature_std = features.mean((0, 1)), features.std((0, 1)) + 1e-3
    optimizer = torch.optim.AdamW(ranker.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, _LEARNING_RATE, steps)
    targets, best_ious = (ious / _IOU_TEMPERATURE).softmax(-1), ious.amax(-1)
    for _ in trange(steps, desc="Training the ranker", disable=None):
        batch = torch.randint(len(features), (_QUESTIONS_PER_STEP,))
        cross_entropy = -(targets[batch] * (ranker(features[batch]) + 1e-9).log()).sum(-1)
        # A question with no good proposal has little to teach.
        (cross_entropy * best_ious[batch]).mean().backward()
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    return ranker.eval()
