"""Naming the colours of pixels, by fixed thresholds on hue, saturation and value."""

import cv2
import numpy as np
from numpy.typing import NDArray

from gaze_core.records import Pixels

_HUE_UPPER_BOUNDS_DEG = (
    (15, "red"), (40, "orange"), (70, "yellow"), (170, "green"), (260, "blue"), (300, "purple"),
    (340, "pink"), (361, "red"),
)  # fmt: skip


def colour_names(pixels: Pixels) -> NDArray[np.str_]:
    """The basic colour term for each pixel, as rows × columns."""
    hsv = cv2.cvtColor(pixels.astype(np.float32) / 255, cv2.COLOR_RGB2HSV)
    hue, saturation, value = np.moveaxis(hsv, -1, 0)
    bounds_deg, hue_names = zip(*_HUE_UPPER_BOUNDS_DEG, strict=True)
    name_by_hue = np.array(hue_names)[np.searchsorted(bounds_deg, hue, "right")]
    pale, warm = saturation < 0.2, (hue >= 10) & (hue < 50)
    overrides = {  # The first that matches takes precedence over the hue.
        "black": value < 0.22,
        "white": pale & (value > 0.65),
        "gray": pale,
        "brown": warm & ((value < 0.65) | (saturation < 0.55)),
    }
    return np.select(list(overrides.values()), list(overrides), name_by_hue)


def colour_shares(pixels: Pixels, mask: NDArray[np.bool_]) -> dict[str, float]:
    """The share of the masked pixels that has each colour term. An empty mask gives none."""
    if not mask.any():
        return {}
    names, counts = np.unique(colour_names(pixels[mask][None]), return_counts=True)
    return dict(zip(names.tolist(), (counts / counts.sum()).tolist(), strict=True))
