"""Ground truth for colour questions."""

import numpy as np

from gaze_core.colours import colour_names
from gaze_core.records import Pixels
from gaze_sim.coco import ObjectInstance, Photograph

_MIN_DOMINANT_FRACTION = 0.55


def dominant_colour(photograph: Photograph, pixels: Pixels, instance: ObjectInstance) -> str | None:
    """Return the name of the colour that covers at least 55% of the object, or None."""
    rgb = pixels[photograph.mask(instance) > 0]
    if not rgb.size:
        return None
    names, counts = np.unique(colour_names(rgb[None]), return_counts=True)
    is_dominant = counts.max() >= _MIN_DOMINANT_FRACTION * len(rgb)
    return str(names[counts.argmax()]) if is_dominant else None
