"""The teacher: the base model, shown a tight crop of an object with only that object's tokens."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from tqdm import tqdm

from gaze_core import images
from gaze_core.heatmap import expand_box
from gaze_core.records import Box, Pixels
from gaze_core.scoring.object_names import first_named_category
from gaze_lab.distillation.batched_model import BatchedModel, Prompt
from gaze_lab.distillation.photographs import UNLABELLED
from gaze_sim.coco import ObjectInstance, Photograph
from gaze_sim.wearer.scenarios import load_pixels
from gaze_vlm.methods.foveated import without_article
from gaze_vlm.models.token_selection import tokens_by_cover

_OTHER_QUESTIONS = (
    "What color is it?", "Which colors does this have?", "What is this made of?",
    "What is this used for?", "Describe what you see.", "What does it look like?",
    "What is its shape?", "Can I eat this?", "Is it an animal?", "Is this safe to touch?",
    "What kind is it?", "Where do people keep this?", "What is it doing?", "Is it old or new?",
    "Tell me something about this.", "How large is it?", "Is it open or closed?", "Is this a toy?",
    "What pattern is on it?", "How do I use this?", "What is the main color of this object?",
    "What do you call this?", "Is it ripe?", "What is special about it?",
)  # fmt: skip
_QUESTIONS_PER_OBJECT, _MAX_REPLY_TOKENS = 3, 14
_MARGIN, _MIN_SIDE_FRACTION, _TOKEN_GRID = 0.2, 0.15, 8
_END_OF_NAME = re.compile(
    r"[,.;:(\n]| (which|that|with|on|in|at|and|or|near|next|is|for|from|\w+ed (on|in|at|to|by))\b"
    r"| \w+ing (on|in|at|a|an|the|to|through|down)\b"
)
_COUNTED_AS = {
    "skis": "pair of skis",
    "scissors": "pair of scissors",
    "broccoli": "piece of broccoli",
    "tv": "television",
}


@dataclass(frozen=True)
class Lesson:
    """A reply to learn. The target mixes its tokens, by `label_weight`, with the teacher's odds."""

    prompt: Prompt
    reply_ids: list[int]
    label_weight: float


@dataclass(frozen=True, eq=False)
class Lessons:
    """For each object: the teacher's visual tokens, and its lessons. The first lesson is naming."""

    tokens: torch.Tensor
    by_object: list[list[Lesson]]


def teach(model: BatchedModel, photographs: Sequence[Photograph]) -> Lessons:
    """Ask the teacher to name every object, and a few other questions about each."""
    objects = [instance for photograph in photographs for instance in photograph.objects]
    tokens = torch.cat(
        [_object_tokens(model, each) for each in tqdm(photographs, "Teacher's views", disable=None)]
    )
    preset, rng = model.preset, random.Random(0)
    naming = Prompt(preset.naming_prompt, preset.naming_reply_start)
    open_naming = Prompt(naming.text, without_article(naming.reply_start))
    article = naming.reply_start.removeprefix(open_naming.reply_start)
    by_object = []
    for instance, reply in zip(
        objects, model.generate(naming, tokens, _MAX_REPLY_TOKENS), strict=True
    ):
        name = _name(article + model.decode(reply), instance.category)
        label_weight = 0.5 if instance.category == UNLABELLED else 1.0
        by_object.append([Lesson(open_naming, model.reply_ids(f"{name}."), label_weight)])

    asked = defaultdict(list)
    for index in range(len(objects)):
        for question in rng.sample(_OTHER_QUESTIONS, _QUESTIONS_PER_OBJECT):
            asked[Prompt(preset.prompt.replace("{question}", question), "")].append(index)
    for prompt, indices in tqdm(asked.items(), "Teacher's answers", disable=None):
        replies = model.generate(prompt, tokens[indices], _MAX_REPLY_TOKENS)
        for index, reply in zip(indices, replies, strict=True):
            by_object[index].append(Lesson(prompt, reply, 0.0))
    return Lessons(tokens, by_object)


def _name(reply: str, category: str) -> str:
    """The reply's first noun phrase or, if that contradicts the annotation, the category."""
    name = _END_OF_NAME.split(reply)[0].rstrip()
    if category == UNLABELLED or first_named_category(name, category) == category:
        return name
    noun = _COUNTED_AS.get(category, category)
    return f" {'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def _object_tokens(model: BatchedModel, photograph: Photograph) -> torch.Tensor:
    pixels = load_pixels(photograph)
    crops, covers = zip(
        *(_crop(photograph, pixels, each) for each in photograph.objects), strict=True
    )
    side_px = model.preset.max_view_px
    tokens = model.connect(model.encode([images.resize(crop, side_px, side_px) for crop in crops]))
    return tokens_by_cover(tokens, torch.tensor(np.array(covers), device=tokens.device))


def _crop(
    photograph: Photograph, pixels: Pixels, instance: ObjectInstance
) -> tuple[Pixels, np.ndarray]:
    """A square crop of the object, and the mask's cover of each of its tokens."""
    mask, size_px = photograph.mask(instance), (photograph.width_px, photograph.height_px)
    x, y, width, height = cv2.boundingRect(mask)
    side_px = round(max((1 + _MARGIN) * max(width, height), _MIN_SIDE_FRACTION * max(size_px)))
    x0, y0, x1, y1 = expand_box(Box(x, y, x + width, y + height), (side_px, side_px), size_px)
    cropped = mask[y0:y1, x0:x1].astype(np.float32)
    cover = cv2.resize(cropped, (_TOKEN_GRID, _TOKEN_GRID), interpolation=cv2.INTER_AREA)
    return pixels[y0:y1, x0:x1], cover
