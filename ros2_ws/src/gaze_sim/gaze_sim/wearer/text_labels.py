"""Scenes for reading questions: a printed word pasted on an enlarged photograph."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from gaze_core import images
from gaze_core.records import Box, Pixels
from gaze_core.scoring.ground_truth import TargetOutlines
from gaze_sim.coco import ObjectInstance, Photograph

LABEL_FONT_PX = (12, 20)
"""A range of font sizes that cannot be read once the frame is downscaled for a model."""
SIGN_FONT_PX = (44, 72)
"""A range of font sizes that can."""
_FRAME_PX = (1600, 1200)
_PADDING_PX = 10
_WORDS = """
    almond basket candle copper cotton dragon engine falcon garlic ginger harbor island jacket
    kernel ladder magnet marble needle orchid pepper pillow quartz rabbit saddle silver timber
    tunnel velvet walnut window yogurt zipper
""".split()  # noqa: SIM905


def add_text_label(
    photograph: Photograph,
    pixels: Pixels,
    rng: np.random.Generator,
    font_px: tuple[int, int] = LABEL_FONT_PX,
    words: Sequence[str] = _WORDS,
) -> tuple[Photograph, Pixels, ObjectInstance, str]:
    """Enlarge a photograph to a headset's 1600 × 1200, and paste a random word on a white card.

    Return the enlarged photograph, its pixels, the card (also among its objects), and the word.
    """
    image = Image.fromarray(images.resize(pixels, *_FRAME_PX))
    word = str(rng.choice(words))
    font = ImageFont.load_default(int(rng.integers(*font_px)))
    x, y = (rng.uniform(0.2, 0.8, 2) * _FRAME_PX).round().tolist()
    draw = ImageDraw.Draw(image)
    left, top, right, bottom = map(round, draw.textbbox((x, y), word, font, "mm"))
    card = Box(left - _PADDING_PX, top - _PADDING_PX, right + _PADDING_PX, bottom + _PADDING_PX)
    draw.rectangle(card, "white")
    draw.text((x, y), word, "black", font, "mm")

    scale = np.divide(_FRAME_PX, (photograph.width_px, photograph.height_px))
    objects = [
        replace(
            instance,
            outlines=tuple(outline * scale for outline in instance.outlines),
            area_px=instance.area_px * scale.prod(),
        )
        for instance in photograph.objects
    ]
    area_px = (card.x1 - card.x0) * (card.y1 - card.y0)
    label = ObjectInstance(-1, "label", TargetOutlines.from_box(card).objects[0], area_px)
    enlarged = Photograph(photograph.id, photograph.path, *_FRAME_PX, [*objects, label])
    return enlarged, np.asarray(image), label, word
