"""Makes visual tokens for one object from a wide view's patch features and the object's mask.

SmolVLM's connector joins each 4×4 block of patches into a token. The adapter lays a small grid of
tokens over the object, and fills each token's 16 slots from the patches on the mask, so the
connector still gets what it was trained on. Two cross-attention layers then add a learned
correction. The vision encoder and the language model are unchanged.
"""

from collections.abc import Callable

import torch
from torch import nn
from torch.nn import functional

_BLOCK = 4
_WIDTH, _HEADS, _LAYERS = 256, 8, 2
_GRID_SPAN_SIGMAS = 1.3
_MIN_COVER = 0.02
"""Keeps the logarithm of the mask finite, so that patches off the object can still give context."""


class RegionAdapter(nn.Module):
    """Gives `grid` × `grid` tokens for each view and mask."""

    def __init__(self, patch_size: int, token_size: int, grid: int) -> None:
        super().__init__()
        self.grid = grid
        self.mask_power = nn.Parameter(torch.tensor(2.0))
        self.slot_power = nn.Parameter(torch.tensor(0.5))
        self.embed_patch = nn.Sequential(
            nn.LayerNorm(patch_size), nn.Dropout(0.1), nn.Linear(patch_size, _WIDTH)
        )
        self.embed_place = nn.Sequential(nn.Linear(6, 64), nn.GELU(), nn.Linear(64, _WIDTH))
        self.embed_token = nn.Sequential(nn.LayerNorm(token_size), nn.Linear(token_size, _WIDTH))
        self.slots = nn.Parameter(torch.zeros(_BLOCK**2, 1, _WIDTH))
        self.queries = nn.Parameter(0.1 * torch.randn(grid**2, _WIDTH))
        self.layers = nn.ModuleList(_CrossAttention() for _ in range(_LAYERS))
        self.norm = nn.LayerNorm(_WIDTH)
        self.correction = nn.Linear(_WIDTH, token_size)
        nn.init.zeros_(self.correction.weight)
        nn.init.zeros_(self.correction.bias)

    def forward(
        self,
        patches: torch.Tensor,
        masks: torch.Tensor,
        project: Callable[[torch.Tensor], torch.Tensor],
    ) -> torch.Tensor:
        """Return views × tokens × token size.

        Args:
            patches: The encoder's output for square views, as views × patches × patch size.
            masks: Views × cells × cells, from 0 to 1, at any resolution.
            project: The connector's linear layer, from 16 patches to one token.
        """
        side = round(patches.shape[1] ** 0.5)
        cover = functional.adaptive_avg_pool2d(masks.float(), side).flatten(1)[..., None]
        cover = cover / cover.amax(1, keepdim=True).clamp(min=1e-6)
        steps = torch.arange(side, device=cover.device, dtype=cover.dtype)
        places = torch.cartesian_prod(steps, steps).expand(len(cover), -1, -1)
        patches, cover, places = (_by_slot(each, side) for each in (patches, cover, places))
        log_cover = (cover + _MIN_COVER).log()

        weights = cover**2 + 1e-6
        weights = weights / weights.sum((1, 2), keepdim=True)
        offsets = places - (weights * places).sum((1, 2), keepdim=True)
        sigma = ((weights * offsets**2).sum((1, 2), keepdim=True) + 0.25).sqrt()
        pooled = project(self._fill_slots(patches, log_cover, offsets, sigma)).float()

        size = (sigma / side).log().expand_as(offsets)
        geometry = torch.cat([(offsets / sigma / 3).tanh(), size, cover, log_cover / 3], -1)
        memory = self.embed_patch(patches.float()) + self.embed_place(geometry) + self.slots
        hidden = self.embed_token(pooled) + self.queries
        for layer in self.layers:
            hidden = layer(hidden, memory.flatten(1, 2), log_cover.flatten(1))
        scale = pooled.square().mean((1, 2), keepdim=True).sqrt()
        tokens: torch.Tensor = pooled + scale * self.correction(self.norm(hidden))
        return tokens

    def _fill_slots(
        self,
        patches: torch.Tensor,
        log_cover: torch.Tensor,
        offsets: torch.Tensor,
        sigma: torch.Tensor,
    ) -> torch.Tensor:
        """For each token and slot, average that slot's patches near the token and on the mask."""
        steps = torch.linspace(-1, 1, self.grid, device=sigma.device) * _GRID_SPAN_SIGMAS
        centres = torch.cartesian_prod(steps, steps)[:, None] * sigma
        reach = (2 * sigma / self.grid).clamp(min=1.5)
        distances = (offsets[:, :, None] - centres[:, None]) / reach[:, None]
        logits = self.mask_power * log_cover.mT - 0.5 * distances.square().sum(-1)
        # A slot with little of the object counts for less. The gains average 1.
        gains = _BLOCK**2 * (self.slot_power * logits.logsumexp(-1, keepdim=True)).softmax(1)
        filled = (gains * logits.softmax(-1)).to(patches.dtype) @ patches
        return filled.transpose(1, 2).flatten(2)


class _CrossAttention(nn.Module):
    """Tokens attend to patches, each head with its own preference for those on the mask."""

    def __init__(self) -> None:
        super().__init__()
        self.mask_power = nn.Parameter(torch.linspace(0.5, 2.5, _HEADS))
        self.query = nn.Sequential(nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, _WIDTH))
        self.key_value = nn.Sequential(nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, 2 * _WIDTH))
        self.output = nn.Linear(_WIDTH, _WIDTH)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(_WIDTH),
            nn.Linear(_WIDTH, 2 * _WIDTH),
            nn.GELU(),
            nn.Dropout(0.1),
            nn.Linear(2 * _WIDTH, _WIDTH),
        )

    def forward(
        self, hidden: torch.Tensor, memory: torch.Tensor, log_cover: torch.Tensor
    ) -> torch.Tensor:
        parts = self.query(hidden), *self.key_value(memory).chunk(2, -1)
        query, key, value = (part.unflatten(-1, (_HEADS, -1)).transpose(1, 2) for part in parts)
        bias = self.mask_power[:, None, None] * log_cover[:, None, None]
        attention = (query @ key.mT / query.shape[-1] ** 0.5 + bias).softmax(-1)
        hidden = hidden + self.output((attention @ value).transpose(1, 2).flatten(2))
        refined: torch.Tensor = hidden + self.feed_forward(hidden)
        return refined


def _by_slot(values: torch.Tensor, side: int) -> torch.Tensor:
    """Regroup views × patches × channels as views × slots × blocks × channels."""
    blocks = values.reshape(len(values), side // _BLOCK, _BLOCK, side // _BLOCK, _BLOCK, -1)
    return blocks.permute(0, 2, 4, 1, 3, 5).flatten(1, 2).flatten(2, 3)
