"""Trains the mask ranker to prefer the proposals that overlap the true object most."""

import torch
from tqdm import trange

from gaze_vlm.grounding.ranker import MaskRanker

_QUESTIONS_PER_STEP = 256
_LEARNING_RATE, _SCORE_TEMPERATURE = 3e-3, 0.08


def train_ranker(features: torch.Tensor, scores: torch.Tensor, steps: int) -> MaskRanker:
    """Fit a ranker. `features` is questions × proposals × features, and `scores` matches it."""
    ranker = MaskRanker(features.shape[-1])
    ranker.feature_mean, ranker.feature_std = features.mean((0, 1)), features.std((0, 1)) + 1e-3
    optimizer = torch.optim.AdamW(ranker.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, _LEARNING_RATE, steps)
    targets, best_scores = (scores / _SCORE_TEMPERATURE).softmax(-1), scores.amax(-1)
    for _ in trange(steps, desc="Training the ranker", disable=None):
        batch = torch.randint(len(features), (_QUESTIONS_PER_STEP,))
        cross_entropy = -(targets[batch] * (ranker(features[batch]) + 1e-9).log()).sum(-1)
        # A question with no good proposal has little to teach.
        (cross_entropy * best_scores[batch]).mean().backward()
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    return ranker.eval()
