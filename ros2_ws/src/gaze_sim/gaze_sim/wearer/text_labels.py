"""A printed label, stuck on a photograph that is enlarged to a headset's frame."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from gaze_core import images
from gaze_core.records import Box, Pixels
from gaze_core.scoring.ground_truth import TargetOutlines
from gaze_sim.coco import ObjectInstance, Photograph

_FRAME_PX = (1600, 1200)
LABEL_FONT_PX, SIGN_FONT_PX = (12, 20), (44, 72)
"""Heights of print: too small to read in a shrunken frame, and large enough."""
_WORDS = """
    almond basket candle copper cotton dragon engine falcon garlic ginger harbor island jacket
    kernel ladder magnet marble needle orchid pepper pillow quartz rabbit saddle silver timber
    tunnel velvet walnut window yogurt zipper
""".split()  # noqa: SIM905


def add_text_label(
    photograph: Photograph,
    pixels: Pixels,
    chance: np.random.Generator,
    font_px: tuple[int, int] = LABEL_FONT_PX,
    words: Sequence[str] = _WORDS,
) -> tuple[Photograph, Pixels, ObjectInstance, str]:
    """The enlarged photograph and its pixels, the label as one of its things, and its word."""
    picture = Image.fromarray(images.resize(pixels, *_FRAME_PX))
    word, font = str(chance.choice(words)), ImageFont.load_default(int(chance.integers(*font_px)))
    x, y = (chance.uniform(0.2, 0.8, 2) * _FRAME_PX).round().tolist()
    draw = ImageDraw.Draw(picture)
    left, top, right, bottom = map(round, draw.textbbox((x, y), word, font, "mm"))
    card = Box(left - 10, top - 10, right + 10, bottom + 10)
    draw.rectangle(card, "white")
    draw.text((x, y), word, "black", font, "mm")

    scale = np.divide(_FRAME_PX, (photograph.width_px, photograph.height_px))
    objects = [
        replace(t, outlines=tuple(o * scale for o in t.outlines), area_px=t.area_px * scale.prod())
        for t in photograph.objects
    ]
    area_px = (card.x1 - card.x0) * (card.y1 - card.y0)
    label = ObjectInstance(-1, "label", TargetOutlines.from_box(card).objects[0], area_px)
    enlarged = Photograph(photograph.id, photograph.path, *_FRAME_PX, [*objects, label])
    return enlarged, np.asarray(picture), label, word
