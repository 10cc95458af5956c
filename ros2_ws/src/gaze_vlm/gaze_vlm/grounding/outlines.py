"""The segmenter's outlines around a referent's looks, on a whole scene view or close up.

All masks are on one square grid over the scene view, and points are fractions of that view.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from gaze_core.heatmap import expand_box
from gaze_core.records import Box, Referent
from gaze_core.scene_view import VIEW_DEG
from gaze_vlm.grounding.recognizer import Recognizer
from gaze_vlm.grounding.segmenter import Proposals

GRID_CELLS = 128
CLOSE_CELLS = 48
"""The side of a close view, which is about 20°."""
_CLOSE_STEP_CELLS, _PROMPT_STEP_CELLS = 10, 2
"""A close view and all prompts move in these steps, so that nearby gaze repeats no work."""
_WIDE_PROMPTS, _JOINT_POINTS, _MASKS_PER_PROMPT = 5, 3, 3
_REVISIT = 1.0 / VIEW_DEG
"""A look this near an earlier prompt would only give the same masks."""
_RING_TURNS = np.array([0, 3, 1, 4, 2, 5]) / 6
_RING = 2.0 / VIEW_DEG * np.c_[np.cos(2 * np.pi * _RING_TURNS), np.sin(2 * np.pi * _RING_TURNS)]
"""Prompts around the gaze, at a tracker's usual error, find an object that it narrowly missed."""

Point = tuple[float, float]


class Prompts(NamedTuple):
    """What to segment in `window`, a box of the grid: each of `points`, and `joint` as one object.

    The first `looked_at` points are looks, and the others lie around the first.
    """

    window: Box
    points: tuple[Point, ...]
    looked_at: int
    joint: tuple[Point, ...] = ()

    def in_window(self) -> list[tuple[Point, ...]]:
        """Each prompt's points, as fractions of the window."""
        x0, y0, x1, _ = self.window
        prompts = filter(None, (*((point,) for point in self.points), self.joint))
        fractions = ((np.array(each) * GRID_CELLS - (x0, y0)) / (x1 - x0) for each in prompts)
        return [_as_points(each.clip(0, 0.999)) for each in fractions]


class Outlines(NamedTuple):
    """Each has a row for each outline. `masks` run from 0 to 1. `features` depend on no other."""

    masks: torch.Tensor
    embeddings: torch.Tensor
    features: torch.Tensor


def wide_prompts(referent: Referent) -> Prompts:
    """The referent's most central looks on the whole view."""
    points = np.array(referent.points)
    is_near = np.linalg.norm(points[:, None] - points, axis=-1) < _REVISIT
    looks = _snapped(points[~np.tril(is_near, -1).any(1)][:_WIDE_PROMPTS])
    singles = np.vstack([looks, looks[0] + _RING])[:_WIDE_PROMPTS]
    joint = np.resize(looks, (_JOINT_POINTS, 2))
    whole = Box(0, 0, GRID_CELLS, GRID_CELLS)
    return Prompts(whole, _as_points(singles), len(looks), tuple(sorted(_as_points(joint))))


def close_prompts(referent: Referent) -> Prompts:
    """Its central look and a ring around that, on a close view."""
    cells = np.array(referent.points[0]) * GRID_CELLS
    offset = np.round((cells - GRID_CELLS / 2) / _CLOSE_STEP_CELLS) * _CLOSE_STEP_CELLS
    x, y = (offset + GRID_CELLS / 2).astype(int).tolist()
    window = expand_box(Box(x, y, x, y), (CLOSE_CELLS,) * 2, (GRID_CELLS,) * 2)
    centre = _snapped(np.array(referent.points[0]))
    return Prompts(window, _as_points(np.vstack([centre, centre + _RING])), 1)


def fits_close_view(masks: torch.Tensor) -> torch.Tensor:
    """Whether each mask fits well inside a close view."""
    sides = ((masks.amax(axis) > 0.5).sum(-1) for axis in (1, 2))
    return torch.maximum(*sides) < CLOSE_CELLS // 2


def window_on_frame(window: Box, view_box: Box) -> Box:
    """A box of the grid, in the pixels of the frame that the view was cut from."""
    side_px = view_box.x1 - view_box.x0
    x0, y0, x1, y1 = (np.array(window) * side_px // GRID_CELLS + view_box[:2] * 2).tolist()
    return Box(x0, y0, max(x1, x0 + 1), max(y1, y0 + 1))


@torch.no_grad()
def outline(
    prompts: Prompts, proposals: Sequence[Proposals], recognizer: Recognizer, patches: torch.Tensor
) -> Outlines:
    """Three outlines for each prompt, from its proposals. `patches` are of the prompts' window."""
    x0, y0, x1, y1 = prompts.window
    logits, predicted_ious = (torch.cat(parts) for parts in zip(*proposals, strict=True))
    cells = functional.interpolate(logits[None], x1 - x0, mode="bilinear", antialias=True)[0]
    masks = (2 * cells.clamp(min=-6)).sigmoid()  # Subnormal numbers would slow all that follows.
    inside, outside = recognizer.embed(patches, torch.cat([masks, 1 - masks]).cpu()).chunk(2)
    features = [
        predicted_ious,
        (logits > 1).sum((1, 2)) / (logits > -1).sum((1, 2)).clamp(min=1),
        logits.amax((1, 2)).clamp(-10, 20),
        *_origin_features(prompts, len(masks)),
        *_edge_features(masks),
        *_name_features(recognizer, inside, outside),
    ]
    return Outlines(
        functional.pad(masks, (x0, GRID_CELLS - x1, y0, GRID_CELLS - y1)).cpu(),
        inside,
        torch.stack([each.float().cpu() for each in features], -1),
    )


def _origin_features(prompts: Prompts, count: int) -> list[torch.Tensor]:
    """Which view, prompt and output each outline came from."""
    prompt, output = (
        torch.arange(count) // _MASKS_PER_PROMPT,
        torch.arange(count) % _MASKS_PER_PROMPT,
    )
    is_close = torch.full((count,), prompts.window.x1 - prompts.window.x0 < GRID_CELLS)
    is_joint, is_look = prompt == len(prompts.points), prompt < prompts.looked_at
    return [is_close, is_joint, is_look, prompt == 0, output == 0, output == 1]


def _edge_features(masks: torch.Tensor) -> list[torch.Tensor]:
    """Contact with the window's edges, as a table has, or an object too large for a close view."""
    edges = torch.stack([masks[:, 1], masks[:, -2], masks[..., 1], masks[..., -2]], -1)
    return [edges.mean((1, 2)).sqrt(), edges.amax(1).sum(-1), edges.amax((1, 2))]


def _name_features(
    recognizer: Recognizer, inside: torch.Tensor, outside: torch.Tensor
) -> list[torch.Tensor]:
    """A whole object is easier to name than a part, and differs more from what is around it."""
    logits = recognizer.name_logits(inside)
    log_probabilities = logits.log_softmax(-1)
    return [
        logits.amax(-1),
        log_probabilities.amax(-1),
        (logits - recognizer.name_logits(outside)).amax(-1),
        log_probabilities[:, recognizer.surface_indices].logsumexp(-1).clamp(min=-8),
        (inside * outside).sum(-1),
    ]


def _snapped(points: NDArray[np.float64]) -> NDArray[np.float64]:
    steps = GRID_CELLS / _PROMPT_STEP_CELLS
    return (np.floor(points * steps) + 0.5) / steps


def _as_points(points: NDArray[np.float64]) -> tuple[Point, ...]:
    return tuple((x, y) for x, y in points.tolist())
