"""A learned correction to an object's selected tokens, from the view's finer patch features."""

from math import isqrt

import torch
from torch import nn

from gaze_vlm.models.token_selection import mask_cover, tokens_by_cover

_WIDTH, _HEADS, _LAYERS = 256, 8, 2
_MIN_COVER = 0.02
"""Keeps the logarithm of the mask finite, so that patches off the object can still give context."""


class RegionAdapter(nn.Module):
    """The tokens attend to the patches, mostly on the mask. Untrained, it changes nothing."""

    def __init__(self, patch_size: int, token_size: int, tokens: int) -> None:
        super().__init__()
        self.embed_patch = nn.Sequential(
            nn.LayerNorm(patch_size), nn.Dropout(0.1), nn.Linear(patch_size, _WIDTH)
        )
        self.embed_place = nn.Sequential(nn.Linear(6, 64), nn.GELU(), nn.Linear(64, _WIDTH))
        self.embed_token = nn.Sequential(nn.LayerNorm(token_size), nn.Linear(token_size, _WIDTH))
        self.queries = nn.Parameter(0.1 * torch.randn(tokens, _WIDTH))
        self.layers = nn.ModuleList(_CrossAttention() for _ in range(_LAYERS))
        self.norm = nn.LayerNorm(_WIDTH)
        self.correction = nn.Linear(_WIDTH, token_size)
        nn.init.zeros_(self.correction.weight)
        nn.init.zeros_(self.correction.bias)

    def forward(
        self, tokens: torch.Tensor, patches: torch.Tensor, masks: torch.Tensor
    ) -> torch.Tensor:
        """Select a view's `tokens` and correct them. `patches` is views × patches × patch size."""
        tokens = tokens_by_cover(tokens, masks, len(self.queries))
        cover = mask_cover(masks, patches.shape[1])[..., None]
        cover = cover / cover.amax(1, keepdim=True).clamp(min=1e-6)
        log_cover, tokens = (cover + _MIN_COVER).log(), tokens.float()
        geometry = torch.cat([*_position_and_size(cover), cover, log_cover / 3], -1)
        memory = self.embed_patch(patches.float()) + self.embed_place(geometry)
        hidden = self.embed_token(tokens) + self.queries
        for layer in self.layers:
            hidden = layer(hidden, memory, log_cover[..., 0])
        scale = tokens.square().mean((1, 2), keepdim=True).sqrt()
        refined: torch.Tensor = tokens + scale * self.correction(self.norm(hidden))
        return refined


def _position_and_size(cover: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Each patch's place relative to the object, and the object's spread, along both axes."""
    steps = torch.arange(isqrt(cover.shape[1]), device=cover.device, dtype=cover.dtype)
    places, weights = torch.cartesian_prod(steps, steps), cover**2 + 1e-6
    weights = weights / weights.sum(1, keepdim=True)
    offsets = places - (weights * places).sum(1, keepdim=True)
    sigma = ((weights * offsets**2).sum(1, keepdim=True) + 0.25).sqrt()
    return (offsets / sigma / 3).tanh(), sigma.log().expand_as(offsets)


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
