"""Ground truth for colour questions."""

from gaze_core.colours import colour_shares
from gaze_core.records import Pixels
from gaze_sim.coco import ObjectInstance, Photograph

_MIN_DOMINANT_FRACTION = 0.55


def dominant_colour(photograph: Photograph, pixels: Pixels, instance: ObjectInstance) -> str | None:
    """Return the name of the colour that covers at least 55% of the object, or None."""
    shares = colour_shares(pixels, photograph.mask(instance) > 0)
    return next((name for name, share in shares.items() if share >= _MIN_DOMINANT_FRACTION), None)
