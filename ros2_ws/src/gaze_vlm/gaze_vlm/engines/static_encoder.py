"""Qwen2.5-VL's vision encoder as a CUDA graph for each of a few sizes.

Most of its layers attend within square windows. A view is padded to whole windows, and those to
the next fixed count, with the padding masked. So a view of any shape gives its own tokens.
"""

from functools import partial
from typing import Any

import torch
from torch.nn import functional

from gaze_core.records import Pixels
from gaze_vlm.cancellation import CancelCheck, never
from gaze_vlm.engines.cuda_graphs import Replayed, attention_bias, normed, signed, turned
from gaze_vlm.models.families import QwenVl

_WINDOWS = (4, 12, 25, 42, 64, 96)
_TENSOR_CORE_STEP = 16


class StaticEncoder:
    def __init__(self, network: Any, family: QwenVl) -> None:
        self._network, self._family = network, family
        self._visual = visual = network.model.visual
        for block in visual.blocks:
            _widen(block.mlp)
        self._side = visual.window_size // visual.patch_size
        self._weight = visual.patch_embed.proj.weight.flatten(1)
        most, device = _WINDOWS[-1] * self._side**2, network.device
        self._patches = self._weight.new_zeros(most, self._weight.shape[1])
        self._places = torch.zeros(most, 2, dtype=torch.long, device=device)
        self._real = torch.zeros(most, dtype=torch.bool, device=device)
        colours = family.processor.image_mean, family.processor.image_std
        self._mean, self._deviation = torch.tensor(colours, device=device) * 255
        self._graphs = {n: Replayed(partial(self._forward, n), device) for n in _WINDOWS}

    def __call__(self, view: Pixels, dropped: CancelCheck = never) -> torch.Tensor:
        patch, device = self._visual.patch_size, self._network.device
        rows, columns = (side // patch for side in view.shape[:2])
        down, across = (-(-side // self._side) for side in (rows, columns))
        if not (windows := next((n for n in _WINDOWS if n >= down * across), 0)):
            return self._family.encode(self._network, view, dropped)

        pixels = (torch.tensor(view, device=device) - self._mean) / self._deviation
        patches = pixels.view(rows, patch, columns, patch, 3).permute(0, 2, 4, 1, 3)
        places = self._window_order(down, across).to(device)
        real = (places[:, 0] < rows) & (places[:, 1] < columns)
        chosen = patches[places[:, 0].clamp(max=rows - 1), places[:, 1].clamp(max=columns - 1)]
        # A picture counts as a video whose frames are all alike.
        self._patches[: len(places)].view(len(places), 3, -1, patch, patch)[:] = chosen[:, :, None]
        self._places[: len(places)] = places
        self._real[: len(places)], self._real[len(places) :] = real, False

        merge, tokens = self._visual.spatial_merge_size, self._graphs[windows]()
        side = self._side // merge
        grid = tokens[: down * across * side**2].view(down, across, side, side, -1).transpose(1, 2)
        grid = grid.reshape(down * side, across * side, -1)
        return grid[: rows // merge, : columns // merge].flatten(0, 1)

    def _window_order(self, down: int, across: int) -> torch.Tensor:
        """Each patch's row and column: by window, then by token, then within the token."""
        merge = self._visual.spatial_merge_size
        places = torch.cartesian_prod(*(torch.arange(n * self._side) for n in (down, across)))
        places = places.view(down, self._side // merge, merge, across, -1, merge, 2)
        return places.permute(0, 3, 1, 4, 2, 5, 6).reshape(-1, 2)

    def _forward(self, windows: int) -> torch.Tensor:
        visual, count = self._visual, windows * self._side**2
        hidden = functional.linear(self._patches[:count], self._weight)
        cosines, sines = (e.to(hidden) for e in visual.rotary_emb(hidden, self._places[:count]))
        angles = cosines[:, None, None], signed(sines)[:, None, None]
        bias = attention_bias(self._real[:count], hidden.dtype)
        for number, block in enumerate(visual.blocks):
            groups = 1 if number in visual.fullatt_block_indexes else windows
            parts = block.attn.qkv(normed(hidden, block.norm1))
            parts = parts.view(count, 3, block.attn.num_heads, -1)
            queries, keys, values = (
                each.unflatten(0, (groups, -1)).transpose(1, 2)
                for each in (*turned(parts[:, :2], *angles).unbind(1), parts[:, 2])
            )
            mask = bias.view(groups, 1, 1, -1)
            found = functional.scaled_dot_product_attention(queries, keys, values, mask)
            hidden = hidden + block.attn.proj(found.transpose(1, 2).reshape(count, -1))
            hidden = hidden + block.mlp(normed(hidden, block.norm2))
        tokens: torch.Tensor = visual.merger(hidden)
        return tokens


def _widen(mlp: Any) -> None:
    """Its width of 3,420 is one that tensor cores cannot take. Units of zero change no result."""
    more = -mlp.gate_proj.weight.shape[0] % _TENSOR_CORE_STEP
    for layer in (mlp.gate_proj, mlp.up_proj):
        layer.weight.data = functional.pad(layer.weight.data, (0, 0, 0, more))
        layer.bias.data = functional.pad(layer.bias.data, (0, more))
    mlp.down_proj.weight.data = functional.pad(mlp.down_proj.weight.data, (0, more))
