"""GLARIFY's one new layer (its equations 3 to 6)."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray


class HeatmapProjection(torch.nn.Module):
    """It starts at zero, so that an untrained model is exactly its base.

    A patch is the footprint of one token that leaves the vision encoder. In all three families
    those come row by row, whatever order the encoder takes its own smaller patches in.
    """

    def __init__(self, patch_cells: int, width: int) -> None:
        super().__init__()
        self.patch_cells = patch_cells
        self.linear = torch.nn.Linear(patch_cells**2, width)
        torch.nn.init.zeros_(self.linear.weight)
        torch.nn.init.zeros_(self.linear.bias)

    def forward(
        self, tokens: Sequence[torch.Tensor], heatmaps: Sequence[NDArray[np.float32]]
    ) -> list[torch.Tensor]:
        """Each view's tokens, with its heatmap added."""
        return [
            own + self.linear(self._patches(heatmap)).to(own.dtype)
            for own, heatmap in zip(tokens, heatmaps, strict=True)
        ]

    def _patches(self, heatmap: NDArray[np.float32]) -> torch.Tensor:
        side = self.patch_cells
        cells = torch.from_numpy(heatmap).to(self.linear.weight)
        return cells.unfold(0, side, side).unfold(1, side, side).reshape(-1, side * side)
