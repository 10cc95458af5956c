"""The heatmap projection, which is the one layer that GLARIFY adds (its equations 3 to 6)."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray


class HeatmapProjection(torch.nn.Module):
    """Adds a linear projection of each heatmap patch to the visual token that covers it.

    The weights start at zero, so an untrained model equals its base. A patch is `patch_cells`
    cells square. In all three families, tokens leave the vision encoder in raster order, whatever
    order the encoder uses inside.
    """

    def __init__(self, patch_cells: int, hidden_size: int) -> None:
        super().__init__()
        self.patch_cells = patch_cells
        self.linear = torch.nn.Linear(patch_cells**2, hidden_size)
        torch.nn.init.zeros_(self.linear.weight)
        torch.nn.init.zeros_(self.linear.bias)

    def forward(
        self, features: Sequence[torch.Tensor], heatmaps: Sequence[NDArray[np.float32]]
    ) -> list[torch.Tensor]:
        """Add each view's heatmap (rows × columns) to its features (tokens × hidden size)."""
        return [
            tokens + self.linear(self._to_patches(heatmap)).to(tokens.dtype)
            for tokens, heatmap in zip(features, heatmaps, strict=True)
        ]

    def _to_patches(self, heatmap: NDArray[np.float32]) -> torch.Tensor:
        side = self.patch_cells
        cells = torch.from_numpy(heatmap).to(self.linear.weight)
        return cells.unfold(0, side, side).unfold(1, side, side).reshape(-1, side * side)
