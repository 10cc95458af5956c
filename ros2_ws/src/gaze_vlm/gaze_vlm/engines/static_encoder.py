"""Qwen2.5-VL's vision encoder as one CUDA graph for each of a few sizes.

Most of the encoder's layers attend within square windows. A view is padded to whole windows, and
their number to the next graph size. The padding is masked, so it does not affect the view's tokens.
"""

from functools import partial
from typing import Any

import torch
from torch.nn import functional

from gaze_core.records import Pixels
from gaze_vlm.cancellation import CancelCheck, not_cancelled
from gaze_vlm.engines.cuda_graphs import (
    CudaGraph,
    apply_rotary,
    attention_bias,
    negate_first_half,
    rms_norm,
)
from gaze_vlm.models.families import QwenVl

_GRAPH_WINDOWS = (4, 12, 25, 42, 64, 96)
_TENSOR_CORE_MULTIPLE = 16


class StaticEncoder:
    """An `Encoder` over CUDA graphs. A view too large for any graph goes through transformers."""

    def __init__(self, network: Any, family: QwenVl) -> None:
        self._network, self._family = network, family
        self._visual = visual = network.model.visual
        for block in visual.blocks:
            _pad_mlp(block.mlp)
        self._window_side = visual.window_size // visual.patch_size  # In patches.
        self._patch_weight = visual.patch_embed.proj.weight.flatten(1)
        max_patches, device = _GRAPH_WINDOWS[-1] * self._window_side**2, network.device
        self._patches = self._patch_weight.new_zeros(max_patches, self._patch_weight.shape[1])
        self._positions = torch.zeros(max_patches, 2, dtype=torch.long, device=device)
        self._is_real = torch.zeros(max_patches, dtype=torch.bool, device=device)
        statistics = family.processor.image_mean, family.processor.image_std
        self._mean, self._std = torch.tensor(statistics, device=device) * 255
        self._graphs = {n: CudaGraph(partial(self._run_layers, n), device) for n in _GRAPH_WINDOWS}

    def __call__(self, view: Pixels, cancelled: CancelCheck = not_cancelled) -> torch.Tensor:
        patch_px, device = self._visual.patch_size, self._network.device
        rows, columns = (side // patch_px for side in view.shape[:2])
        window_rows, window_columns = (-(-side // self._window_side) for side in (rows, columns))
        windows = window_rows * window_columns
        if not (graph_size := next((n for n in _GRAPH_WINDOWS if n >= windows), 0)):
            return self._family.encode(self._network, view, cancelled)

        pixels = (torch.tensor(view, device=device) - self._mean) / self._std
        patches = pixels.view(rows, patch_px, columns, patch_px, 3).permute(0, 2, 4, 1, 3)
        positions = self._window_order(window_rows, window_columns).to(device)
        count, (row, column) = len(positions), positions.T
        ordered = patches[row.clamp(max=rows - 1), column.clamp(max=columns - 1)]
        # The patch embedding takes video, so the image is repeated along its time axis.
        self._patches[:count].view(count, 3, -1, patch_px, patch_px)[:] = ordered[:, :, None]
        self._patches[count:] = 0  # Nothing of an earlier view is left in the padding.
        self._positions[:count] = positions
        self._is_real[:count], self._is_real[count:] = (row < rows) & (column < columns), False

        # Put the tokens back into raster order, and cut off the padding.
        merge, tokens = self._visual.spatial_merge_size, self._graphs[graph_size]()
        side = self._window_side // merge
        grid = tokens[: windows * side**2].view(window_rows, window_columns, side, side, -1)
        grid = grid.transpose(1, 2).reshape(window_rows * side, window_columns * side, -1)
        return grid[: rows // merge, : columns // merge].flatten(0, 1)

    def _window_order(self, window_rows: int, window_columns: int) -> torch.Tensor:
        """Return patches × (row, column), ordered by window, then token, then patch."""
        merge, side = self._visual.spatial_merge_size, self._window_side
        positions = torch.cartesian_prod(
            torch.arange(window_rows * side), torch.arange(window_columns * side)
        )
        positions = positions.view(window_rows, side // merge, merge, window_columns, -1, merge, 2)
        return positions.permute(0, 3, 1, 4, 2, 5, 6).reshape(-1, 2)

    def _run_layers(self, windows: int) -> torch.Tensor:
        visual, count = self._visual, windows * self._window_side**2
        hidden = functional.linear(self._patches[:count], self._patch_weight)
        cos, sin = (part.to(hidden) for part in visual.rotary_emb(hidden, self._positions[:count]))
        rotary = cos[:, None, None], negate_first_half(sin)[:, None, None]
        is_real = self._is_real[:count]
        biases = {n: attention_bias(is_real.view(n, 1, 1, -1), hidden.dtype) for n in (1, windows)}
        for index, block in enumerate(visual.blocks):
            groups = 1 if index in visual.fullatt_block_indexes else windows
            qkv = block.attn.qkv(rms_norm(hidden, block.norm1))
            qkv = qkv.view(count, 3, block.attn.num_heads, -1)
            queries, keys, values = (
                heads.unflatten(0, (groups, -1)).transpose(1, 2)
                for heads in (*apply_rotary(qkv[:, :2], *rotary).unbind(1), qkv[:, 2])
            )
            mixed = functional.scaled_dot_product_attention(queries, keys, values, biases[groups])
            hidden = hidden + block.attn.proj(mixed.transpose(1, 2).reshape(count, -1))
            hidden = hidden + block.mlp(rms_norm(hidden, block.norm2))
        tokens: torch.Tensor = visual.merger(hidden).to(self._network.lm_head.weight.dtype)
        return tokens


def _pad_mlp(mlp: Any) -> None:
    """Pad the MLP's width of 3,420 with zeros to one that tensor cores accept, in place."""
    padding = -mlp.gate_proj.weight.shape[0] % _TENSOR_CORE_MULTIPLE
    for layer in (mlp.gate_proj, mlp.up_proj):
        layer.weight.data = functional.pad(layer.weight.data, (0, 0, 0, padding))
        layer.bias.data = functional.pad(layer.bias.data, (0, padding))
    mlp.down_proj.weight.data = functional.pad(mlp.down_proj.weight.data, (0, padding))
