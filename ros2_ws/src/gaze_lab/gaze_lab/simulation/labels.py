"""A printed label, stuck on a photograph that is enlarged to a headset's frame."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from gaze_core import images
from gaze_core.records import Box, Pixels
from gaze_lab.coco import Photograph, Thing
from gaze_lab.truth import Targets

_FRAME_PX = (1600, 1200)
LABEL_PX, SIGN_PX = (12, 20), (44, 72)
"""Heights of print: too small to read in a shrunken frame, and large enough."""
_WORDS = """
    almond basket candle copper cotton dragon engine falcon garlic ginger harbor island jacket
    kernel ladder magnet marble needle orchid pepper pillow quartz rabbit saddle silver timber
    tunnel velvet walnut window yogurt zipper
""".split()  # noqa: SIM905


def labelled(
    photograph: Photograph,
    pixels: Pixels,
    chance: np.random.Generator,
    font_px: tuple[int, int] = LABEL_PX,
    words: Sequence[str] = _WORDS,
) -> tuple[Photograph, Pixels, Thing, str]:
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
    things = [
        replace(t, outlines=tuple(o * scale for o in t.outlines), area_px=t.area_px * scale.prod())
        for t in photograph.things
    ]
    area_px = (card.x1 - card.x0) * (card.y1 - card.y0)
    label = Thing(-1, "label", Targets.of_box(card).things[0], area_px)
    enlarged = Photograph(photograph.id, photograph.path, *_FRAME_PX, [*things, label])
    return enlarged, np.asarray(picture), label, word
