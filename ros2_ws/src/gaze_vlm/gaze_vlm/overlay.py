"""Pictures of what askgaze saw and said."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from gaze_core import images
from gaze_core.records import Answer, Box, Fixation, Frame, GazeSample, Pixels, Query, Status

WIDTH_PX = 960
TRAIL_NS = 500_000_000
"""How much recent gaze a live picture is given."""
_MARGIN_PX = 16
_TEXT_PX = 24
_MAX_LINES = 4
_GAZE_COLOUR, _REGION_COLOUR = (0, 225, 255), (110, 255, 120)
_QUESTION_COLOUR, _ANSWER_COLOUR, _NOTICE_COLOUR = (190, 200, 210), (255, 255, 255), (255, 200, 90)
_REASONING_COLOUR = (130, 190, 255)


def draw_live_overlay(
    scene: Pixels,
    gaze: Sequence[GazeSample],
    ringed: Fixation | GazeSample | None,
    answer: Answer | None,
) -> Pixels:
    """The scene now, with recent gaze and the latest exchange."""
    picture = Image.fromarray(scene)
    _draw_gaze(picture, gaze, [ringed] if ringed else [])
    if answer:
        _draw_caption(picture, answer)
    return np.asarray(picture)


def regions_to_draw(query: Query, answer: Answer) -> tuple[Box, ...]:
    """What the model saw; until that is known, where the gaze is dense."""
    return answer.regions if answer.views else query.regions


def draw_question_overlay(query: Query, answer: Answer) -> Pixels:
    """A question's keyframe with its heatmap, gaze, regions and answer."""
    frame = query.keyframe.frame
    scene = display_image(frame)
    picture = Image.fromarray(_tinted(scene, query) if query.heatmap.any() else scene)
    _draw_gaze(picture, query.keyframe.gaze, query.fixations)
    scale = picture.width / frame.width_px
    for box in regions_to_draw(query, answer):
        corners = [edge * scale for edge in box]
        ImageDraw.Draw(picture).rectangle(corners, outline=_REGION_COLOUR, width=3)
    _draw_caption(picture, answer)
    return np.asarray(picture)


def tile_views(answer: Answer) -> Pixels:
    """The model's views side by side, pixel for pixel."""
    views = [images.decode(view) for view in answer.views]
    height = max(len(view) for view in views)
    return np.hstack([np.pad(view, ((0, height - len(view)), (0, 0), (0, 0))) for view in views])


def display_image(frame: Frame) -> Pixels:
    scale = WIDTH_PX / max(frame.width_px, frame.height_px)
    size = max(1, round(frame.width_px * scale)), max(1, round(frame.height_px * scale))
    return np.asarray(cv2.resize(images.decode(frame.data), size, interpolation=cv2.INTER_AREA))


def _tinted(scene: Pixels, query: Query) -> Pixels:
    heat = cv2.resize(query.heatmap / query.heatmap.max(), scene.shape[1::-1])
    colours = cv2.applyColorMap((heat * 255).astype(np.uint8), cv2.COLORMAP_TURBO)[..., ::-1]
    opacity = 0.5 * np.sqrt(heat)[..., None]
    tinted: Pixels = (scene * (1 - opacity) + colours * opacity).astype(np.uint8)
    return tinted


def _draw_gaze(
    picture: Image.Image, gaze: Sequence[GazeSample], ringed: Sequence[Fixation | GazeSample]
) -> None:
    draw, (width, height) = ImageDraw.Draw(picture), picture.size
    draw.line([(s.x * width, s.y * height) for s in gaze if s.in_frame], _GAZE_COLOUR, 2)
    for place in ringed:
        x, y = place.x * width, place.y * height
        draw.ellipse((x - 9, y - 9, x + 9, y + 9), outline="white", width=2)


def _draw_caption(picture: Image.Image, answer: Answer) -> None:
    parts = [
        (answer.question, _QUESTION_COLOUR),
        (answer.reasoning, _REASONING_COLOUR),
        (answer.text, _ANSWER_COLOUR),
    ]
    if answer.status in (Status.FAILED, Status.CANCELLED):
        parts.append((answer.detail or "Cancelled.", _NOTICE_COLOUR))
    parts += [(notice, _NOTICE_COLOUR) for notice in answer.notices]
    width = picture.width - 2 * _MARGIN_PX
    lines = [(line, colour) for text, colour in parts for line in _wrapped(text, width)]
    step = round(_TEXT_PX * 1.3)
    top = picture.height - len(lines) * step - _MARGIN_PX
    draw = ImageDraw.Draw(picture, "RGBA")
    draw.rectangle((0, top - _MARGIN_PX // 2, *picture.size), (10, 14, 20, 205))
    for index, (line, colour) in enumerate(lines):
        draw.text((_MARGIN_PX, top + index * step), line, colour, _font())


def _wrapped(text: str, width_px: int) -> list[str]:
    lines: list[str] = []
    for word in text.split():
        if lines and _font().getlength(f"{lines[-1]} {word}") <= width_px:
            lines[-1] += f" {word}"
        elif len(lines) == _MAX_LINES:
            return [*lines[:-1], f"{lines[-1]}..."]
        else:
            lines.append(word)
    return lines


@cache
def _font() -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(_TEXT_PX)
