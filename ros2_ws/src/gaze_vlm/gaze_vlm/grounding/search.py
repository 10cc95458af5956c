"""Looks for what words describe away from the gaze, by the recognizer's features of the frame."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch.nn import functional

from gaze_core.records import Box, Frame
from gaze_vlm.cancellation import CancelCheck
from gaze_vlm.grounding.networks import Networks
from gaze_vlm.grounding.targets import Target

_NEIGHBOUR_SHARE = 2 / 3
_QUARTER_SIDE = 0.55
"""As a share of the frame's. Quarters overlap, so that a small object is whole in one of them."""


class Spot(NamedTuple):
    """How well words fit the patches around a point, which is in fractions of the frame."""

    fit: float
    point: tuple[float, float]


def quarters(frame: Frame) -> list[Box]:
    """Four boxes that cover the frame, and show what is too small to recognise in all of it."""
    width, height = round(_QUARTER_SIDE * frame.width_px), round(_QUARTER_SIDE * frame.height_px)
    corners = product((0, frame.width_px - width), (0, frame.height_px - height))
    return [Box(x, y, x + width, y + height) for x, y in corners]


def best_spot(
    networks: Networks, frame: Frame, boxes: Sequence[Box], target: Target, cancelled: CancelCheck
) -> Spot:
    """Where in the boxes its words fit best, off what the wearer has rejected."""
    return max(_best_spot_in(box, networks, frame, target, cancelled) for box in boxes)


def _best_spot_in(
    box: Box, networks: Networks, frame: Frame, target: Target, cancelled: CancelCheck
) -> Spot:
    dense = networks.recognizer.embed_densely(networks.patches(frame, box, cancelled))
    fits = networks.recognizer.phrase_fit(dense, target.description.caption, target.catalog_fit)
    # A lone patch of the background can hold features of the whole picture.
    around = functional.avg_pool2d(fits[None], 3, 1, 1, count_include_pad=False)[0]
    fits, side = fits.lerp(around, _NEIGHBOUR_SHARE), len(fits)
    for mask in (each.mask for each in target.rejected if each.mask is not None):
        inside = mask[box.y0 : box.y1, box.x0 : box.x1].astype(np.float32)
        cover = cv2.resize(inside, (side, side), interpolation=cv2.INTER_AREA)
        fits = fits.masked_fill(torch.from_numpy(cover) > 0.5, -torch.inf)
    row, column = divmod(int(fits.argmax()), side)
    x_px = box.x0 + (column + 0.5) / side * (box.x1 - box.x0)
    y_px = box.y0 + (row + 0.5) / side * (box.y1 - box.y0)
    return Spot(fits.max().item(), (x_px / frame.width_px, y_px / frame.height_px))
