"""A thing's colour, by a fixed rule over its pixels."""

import cv2
import numpy as np

from gaze_core.records import Pixels
from gaze_sim.coco import ObjectInstance, Photograph

_HUES_DEG = (
    (15, "red"), (40, "orange"), (70, "yellow"), (170, "green"), (260, "blue"), (300, "purple"),
    (340, "pink"), (361, "red"),
)  # fmt: skip
_LEAST_SHARE = 0.55


def dominant_colour(photograph: Photograph, pixels: Pixels, thing: ObjectInstance) -> str | None:
    """The colour of most of it, or None if it has no one colour."""
    inside = pixels[photograph.mask(thing) > 0][None].astype(np.float32) / 255
    if not inside.size:
        return None
    hue, saturation, value = cv2.cvtColor(inside, cv2.COLOR_RGB2HSV)[0].T
    limits, names = zip(*_HUES_DEG, strict=True)
    by_hue = np.array(names)[np.searchsorted(limits, hue, "right")]
    pale, warm = saturation < 0.2, (hue >= 10) & (hue < 50)
    rules = {
        "black": value < 0.22,
        "white": pale & (value > 0.65),
        "gray": pale,
        "brown": warm & ((value < 0.65) | (saturation < 0.55)),
    }
    colours, counts = np.unique(np.select([*rules.values()], [*rules], by_hue), return_counts=True)
    return str(colours[counts.argmax()]) if counts.max() >= _LEAST_SHARE * len(hue) else None
