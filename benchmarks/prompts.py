"""Compares the two SmolVLMs, and prompt wordings for each kind of question, on tuning photos."""

import random
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from benchmarks.coco_targets import REGION, WORDING, CocoTargets, Target
from benchmarks.result_files import ResultFile, parse_data_folder, print_table
from gaze_core import images
from gaze_core.records import Query
from gaze_core.scoring.object_names import first_named_category
from gaze_vlm.answerer import answer
from gaze_vlm.models.local import LocalModel
from gaze_vlm.settings import MethodSettings, ModelSettings

MODELS = ("smolvlm-256m", "smolvlm-500m")
PROMPTS = ("{question}", "{question} Answer briefly.")
COLOURS = ("red", "green", "blue", "yellow", "purple", "orange")
WORDS = ("exit", "pull", "sugar", "fragile", "closed", "danger")
Trial = tuple[dict[str, object], dict[str, str], Query, Callable[[str], bool]]
"""A result's key, the preset fields to override, the query, and a check of the answer."""


def trials(objects: CocoTargets) -> Iterator[Trial]:
    targets = objects.targets(48, tuning=True)
    for index, target in enumerate(targets):
        names_target = partial(
            lambda kind, text: first_named_category(text) == kind, target.category
        )
        key = {"kind": "name", "variant": "20°, {question} → 'This is a'", "id": target.id}
        yield key, WORDING, target.query("What is this?"), names_target
        if index < 12:
            for kind, query, word in _other_questions(target, targets[index - 1], index):
                has_word = partial(lambda w, text: bool(re.search(rf"\b{w}\b", text.lower())), word)
                for prompt in PROMPTS:
                    key = {"kind": kind, "variant": prompt, "id": target.id}
                    yield key, {"prompt": prompt}, query, has_word


def _other_questions(target: Target, other: Target, index: int) -> Iterator[tuple[str, Query, str]]:
    """Yield (kind, query, expected word): a yes-or-no question, and two about a drawn card."""
    region = replace(REGION, min_region_deg=28)
    category = other.category if index % 2 else target.category
    truth = "yes" if category == target.category else "no"
    yield "yes or no", target.query(f"Is this a {category}?", region), truth
    rng = random.Random(index)
    colour, word = rng.choice(COLOURS), rng.choice(WORDS)
    for kind, question, fill, text in [
        ("colour", "What colour is this card?", colour, ""),
        ("read", "What does this say?", "white", word),
    ]:
        query = target.query(question, region)
        image = Image.fromarray(images.decode(query.keyframe.frame.data))
        x, y = (query.regions[0].x0 + query.regions[0].x1) / 2, sum(query.regions[0][1::2]) / 2
        draw = ImageDraw.Draw(image)
        draw.rectangle((x - 50, y - 25, x + 50, y + 25), fill)
        draw.text((x, y), text, "black", ImageFont.load_default(22), "mm")
        keyframe = replace(query.keyframe, frame=images.frame_from_rgb(0, np.asarray(image)))
        yield kind, replace(query, keyframes=(keyframe,)), text or colour


def main() -> None:
    objects, rows = CocoTargets(parse_data_folder(__doc__)), ResultFile("prompts")
    for name in MODELS:
        model = LocalModel(ModelSettings(model=name))
        shipped = model.preset
        for key, wording, query, is_right in trials(objects):
            if not rows.where(model=name, **key):
                model.preset = replace(shipped, **wording)
                text = answer(query, model, MethodSettings(method="roi", max_new_tokens=16)).text
                rows.add(model=name, **key, answer=text, right=is_right(text))
    table: list[list[object]] = []
    for kind, variant in sorted({(row["kind"], row["variant"]) for row in rows.where()}):
        groups = [rows.where(model=name, kind=kind, variant=variant) for name in MODELS]
        scores = [f"{sum(r['right'] for r in g)}/{len(g)}" if g else "–" for g in groups]
        table.append([kind, variant, *scores])
    print_table(["Question", "Variant", *MODELS], table)


if __name__ == "__main__":
    main()
