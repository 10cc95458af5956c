"""Simulated questions about random views of the photographs, as tensors with a row for each."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import accumulate
from multiprocessing import get_context

import cv2
import numpy as np
import torch
from tqdm import tqdm

from gaze_lab.distillation.photographs import UNLABELLED
from gaze_lab.distillation.views import random_view
from gaze_sim.coco import Photograph

LEFT_OUT = (
    "baseball bat", "bowl", "couch", "giraffe", "motorcycle", "sandwich", "suitcase", "truck",
)  # fmt: skip
"""Categories that are never taught, so that the result can be tested on unseen ones."""
_VALIDATION_PERIOD = 8
"""Every eighth photograph is kept for validation."""
_UNLABELLED_SHARE = 0.45


class TrainingData:
    """`views_each` random views of every photograph, and one row for each of their questions.

    A row's `view_numbers` indexes `views`, and its `objects` counts through all the photographs'
    objects. Only rows marked `is_taught` may be trained on.
    """

    def __init__(
        self, photographs: Sequence[Photograph], views_each: int, device: torch.device
    ) -> None:
        owners = [index for index in range(len(photographs)) for _ in range(views_each)]
        with ProcessPoolExecutor(None, get_context("spawn"), cv2.setNumThreads, (1,)) as pool:
            sources = (photographs[index] for index in owners)
            made = pool.map(random_view, sources, range(len(owners)), chunksize=views_each)
            progress = tqdm(made, "Simulating gaze", len(owners), disable=None)
            pairs = [pair for pair in zip(owners, progress, strict=True) if pair[1].questions]
        self.views = [view for _, view in pairs]
        first_objects = [0, *accumulate(len(each.objects) for each in photographs)]
        rows = [
            (number, owner, question)
            for number, (owner, view) in enumerate(pairs)
            for question in view.questions
        ]

        def column(values: Sequence[object]) -> torch.Tensor:
            return torch.tensor(np.array(values), device=device)

        self.categories = [photographs[owner].objects[q.index].category for _, owner, q in rows]
        self.view_numbers = column([number for number, _, _ in rows])
        self.objects = column([first_objects[owner] + q.index for _, owner, q in rows])
        self.true_masks = column([question.mask for _, _, question in rows])
        self.is_labelled = column([category != UNLABELLED for category in self.categories])
        self.is_left_out = column([category in LEFT_OUT for category in self.categories])
        is_validation = column([(owner + 1) % _VALIDATION_PERIOD == 0 for _, owner, _ in rows])
        self.is_taught = ~(is_validation | self.is_left_out)
        self.is_validation = is_validation & self.is_labelled & ~self.is_left_out

    def sampling_weights(self) -> torch.Tensor:
        """How often to draw each row. Rare categories are drawn more, or people would dominate."""
        counts = Counter(self.categories)
        weights = self.true_masks.new_tensor([counts[each] ** -0.6 for each in self.categories])
        weights *= self.is_taught
        for is_labelled, share in ((True, 1 - _UNLABELLED_SHARE), (False, _UNLABELLED_SHARE)):
            group = self.is_labelled == is_labelled
            weights[group] *= share / weights[group].sum().clamp(min=1e-9)
        return weights
