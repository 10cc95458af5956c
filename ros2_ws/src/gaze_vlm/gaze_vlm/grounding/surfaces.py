"""Tells objects from what they stand on or in front of. Gaze on a surface has usually missed one.

Masks are outlines × cells × cells, on the grid of a scene view.
"""

from functools import lru_cache

import cv2
import numpy as np
import torch
from torch.nn import functional

from gaze_core.records import Box, Frame, SceneView
from gaze_vlm.grounding.outlines import GRID_CELLS, fits_close_view
from gaze_vlm.grounding.recognizer import Recognizer
from gaze_vlm.views import crop_frame

_SIDE_PX, _MIN_CONTRAST, _MAX_TEXTURED_SHARE = 2 * GRID_CELLS, 20, 0.3
_MIN_CUT_SHARE, _MIN_EDGE_SHARE = 0.15, 0.5


def surface_probabilities(
    masks: torch.Tensor, embeddings: torch.Tensor, recognizer: Recognizer
) -> torch.Tensor:
    """The probability that each outline is a surface, by its name. A small one is none."""
    names = recognizer.name_logits(embeddings).softmax(-1)
    return names[:, recognizer.surface_indices].sum(-1) * ~fits_close_view(masks)


def are_plain(masks: torch.Tensor, view: SceneView) -> torch.Tensor:
    """Whether each is large and has little texture. It is then often named after a neighbour."""
    textured = _textured_share(_morphed(masks, cv2.MORPH_ERODE, 5), view)
    return (textured < _MAX_TEXTURED_SHARE) & ~fits_close_view(masks)


def lack_edges(masks: torch.Tensor, view: SceneView) -> torch.Tensor:
    """Whether each is large and mostly runs where the image has no edge, as around a shadow."""
    along_edges = _textured_share(_morphed(masks, cv2.MORPH_GRADIENT, 3), view)
    return (along_edges < _MIN_EDGE_SHARE) & ~fits_close_view(masks)


def are_cut_off(masks: torch.Tensor, window: Box) -> torch.Tensor:
    """Whether each is only the piece of something larger that a close view's window shows."""
    shown = masks[:, window.y0 : window.y1, window.x0 : window.x1]
    sides = torch.stack([shown[:, 1], shown[:, -2], shown[..., 1], shown[..., -2]], 1)
    return sides.mean((1, 2)) > _MIN_CUT_SHARE


def _morphed(masks: torch.Tensor, operation: int, cells: int) -> torch.Tensor:
    kernel, binary = np.ones((cells, cells)), (masks > 0.5).byte().numpy()
    return torch.tensor(np.stack([cv2.morphologyEx(each, operation, kernel) for each in binary]))


def _textured_share(masks: torch.Tensor, view: SceneView) -> torch.Tensor:
    """It is NaN for an empty mask."""
    return (masks * _texture(view.frame, view.box)).sum((1, 2)) / masks.sum((1, 2))


@lru_cache(4)
def _texture(frame: Frame, box: Box) -> torch.Tensor:
    """The share of each cell's pixels that are near an edge."""
    pixels = cv2.resize(crop_frame(frame, box), (_SIDE_PX,) * 2, interpolation=cv2.INTER_AREA)
    contrast = cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, np.ones((5, 5))).max(-1)
    is_edge = torch.from_numpy(contrast >= _MIN_CONTRAST).float()
    return functional.adaptive_avg_pool2d(is_edge[None], GRID_CELLS)[0]
