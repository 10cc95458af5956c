"""The encoded views, loaded as tensors with one row for each simulated question."""

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file

from gaze_sim.coco import Photograph

LEFT_OUT = (
    "baseball bat", "bowl", "couch", "giraffe", "motorcycle", "sandwich", "suitcase", "truck",
)  # fmt: skip
"""Categories that are never trained on, so that the result can be tested on unseen ones."""
_VALIDATION_PERIOD = 8
"""Every eighth photograph is kept for validation."""


class TrainingData:
    """The questions of `encode_views`' files. Only rows marked `is_training` may be trained on.

    A row's `view_numbers` indexes `paths`.
    """

    def __init__(self, views: Sequence[tuple[Photograph, Path]]) -> None:
        self.paths = [path for _, path in views]
        numbers = {each: n for n, each in enumerate(sorted({each.id for each, _ in views}))}
        owners = torch.tensor([numbers[each.id] for each, _ in views])
        self.view_is_training = (owners + 1) % _VALIDATION_PERIOD > 0
        files = (load_file(path) for path in self.paths)
        asked = {
            number: {name: each for name, each in tensors.items() if name != "patches"}
            for number, tensors in enumerate(files)
            if "objects" in tensors
        }

        def column(name: str) -> torch.Tensor:
            return torch.cat([tensors[name] for tensors in asked.values()])

        rows = [(number, index) for number in asked for index in asked[number]["objects"].tolist()]
        self.view_numbers = torch.tensor([number for number, _ in rows])
        self.categories = [views[number][0].objects[index].category for number, index in rows]
        self.true_masks = column("true_masks") / 255
        self.proposal_masks = column("proposal_masks")
        self.proposal_features = column("proposal_features")
        self.is_left_out = torch.tensor([category in LEFT_OUT for category in self.categories])
        self.is_training = self.view_is_training[self.view_numbers] & ~self.is_left_out
        self.is_validation = ~(self.is_training | self.is_left_out)

    def read(self, view_number: int, name: str) -> torch.Tensor:
        """One tensor of a view's file. All the views' patches would not fit a small machine."""
        with safe_open(self.paths[view_number], "pt") as file:
            tensor: torch.Tensor = file.get_tensor(name)
        return tensor
