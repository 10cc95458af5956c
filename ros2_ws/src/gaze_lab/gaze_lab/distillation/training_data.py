"""Joins photographs, views and proposals into the tensors that the two trainings draw from."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import accumulate
from multiprocessing import get_context

import cv2
import numpy as np
import torch
from tqdm import tqdm

from gaze_lab.distillation.adapter_training import AdapterSamples
from gaze_lab.distillation.photographs import UNLABELLED
from gaze_lab.distillation.ranker_training import mask_iou
from gaze_lab.distillation.views import random_view
from gaze_sim.coco import Photograph
from gaze_vlm.grounding.proposals import Proposals
from gaze_vlm.grounding.ranker import MaskRanker

_CHUNK = 2048
_MIN_IOU = 0.2
"""A ranked mask that overlaps its object less than this shows something else."""
_UNLABELLED_SHARE = 0.45


class TrainingData:
    """`views_each` random views of every photograph, and one row for each of their questions."""

    def __init__(
        self, photographs: Sequence[Photograph], views_each: int, device: torch.device
    ) -> None:
        repeated = [index for index in range(len(photographs)) for _ in range(views_each)]
        with ProcessPoolExecutor(None, get_context("spawn"), cv2.setNumThreads, (1,)) as pool:
            sources = (photographs[index] for index in repeated)
            made = pool.map(random_view, sources, range(len(repeated)), chunksize=views_each)
            pairs = list(
                zip(
                    repeated,
                    tqdm(made, "Simulating gaze", len(repeated), disable=None),
                    strict=True,
                )
            )
        pairs = [(index, view) for index, view in pairs if view.questions]
        self.views = [view for _, view in pairs]
        first_objects = [0, *accumulate(len(each.objects) for each in photographs)]
        rows = [
            (
                number,
                first_objects[index] + q.index,
                photographs[index].objects[q.index].category,
                q.mask,
            )
            for number, (index, view) in enumerate(pairs)
            for q in view.questions
        ]
        view_numbers, objects, self.categories, masks = zip(*rows, strict=True)
        self.view_numbers = torch.tensor(view_numbers, device=device)
        self.objects = torch.tensor(objects, device=device)
        self.true_masks = torch.tensor(np.array(masks), device=device)
        self.is_labelled = torch.tensor([c != UNLABELLED for c in self.categories], device=device)

    def proposal_ious(self, proposals: Proposals) -> torch.Tensor:
        """Each proposal's overlap with its question's object, as questions × proposals."""
        chunks = zip(proposals.masks.split(_CHUNK), self.true_masks.split(_CHUNK), strict=True)
        return torch.cat([mask_iou(masks, truth[:, None]) for masks, truth in chunks])

    def adapter_samples(self, patches: torch.Tensor, ranked_masks: torch.Tensor) -> AdapterSamples:
        """Use the ranker's own imperfect masks where they found the object, and else the truth."""
        found = mask_iou(ranked_masks, self.true_masks) >= _MIN_IOU
        masks = torch.where(found[:, None, None], ranked_masks, self.true_masks)
        counts: Counter[str] = Counter(self.categories)
        weights = masks.new_tensor([counts[category] ** -0.6 for category in self.categories])
        shares = {True: 1 - _UNLABELLED_SHARE, False: _UNLABELLED_SHARE}
        for is_labelled, share in shares.items():
            group = self.is_labelled == is_labelled
            weights[group] *= share / weights[group].sum()
        return AdapterSamples(patches, self.view_numbers, self.objects, masks, weights)


@torch.no_grad()
def ranked_masks(ranker: MaskRanker, proposals: Proposals) -> torch.Tensor:
    chunks = zip(*(part.split(_CHUNK) for part in proposals), strict=True)
    return torch.cat([ranker.vote(Proposals(*chunk)) for chunk in chunks])
