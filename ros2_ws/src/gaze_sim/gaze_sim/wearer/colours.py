"""Ground truth for colour questions, from fixed HSV thresholds on an object's pixels."""

import cv2
import numpy as np

from gaze_core.records import Pixels
from gaze_sim.coco import ObjectInstance, Photograph

_HUE_UPPER_BOUNDS_DEG = (
    (15, "red"), (40, "orange"), (70, "yellow"), (170, "green"), (260, "blue"), (300, "purple"),
    (340, "pink"), (361, "red"),
)  # fmt: skip
_MIN_DOMINANT_FRACTION = 0.55


def dominant_colour(photograph: Photograph, pixels: Pixels, instance: ObjectInstance) -> str | None:
    """Return the name of the colour that covers at least 55% of the object, or None."""
    rgb = pixels[photograph.mask(instance) > 0][None].astype(np.float32) / 255
    if not rgb.size:
        return None
    hue, saturation, value = cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV)[0].T
    bounds_deg, hue_names = zip(*_HUE_UPPER_BOUNDS_DEG, strict=True)
    name_by_hue = np.array(hue_names)[np.searchsorted(bounds_deg, hue, "right")]
    pale, warm = saturation < 0.2, (hue >= 10) & (hue < 50)
    overrides = {  # The first that matches takes precedence over the hue.
        "black": value < 0.22,
        "white": pale & (value > 0.65),
        "gray": pale,
        "brown": warm & ((value < 0.65) | (saturation < 0.55)),
    }
    pixel_names = np.select(list(overrides.values()), list(overrides), name_by_hue)
    names, counts = np.unique(pixel_names, return_counts=True)
    is_dominant = counts.max() >= _MIN_DOMINANT_FRACTION * len(hue)
    return str(names[counts.argmax()]) if is_dominant else None
