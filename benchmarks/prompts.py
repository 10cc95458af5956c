"""Tunes the SmolVLM presets' wording and the least region, on the tuning photographs of COCO."""

import random
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from benchmarks.objects import Objects, Target
from benchmarks.results import Rows, data_folder, print_table
from gaze_core import images
from gaze_core.heatmap import RegionSettings
from gaze_core.records import Query
from gaze_vlm.answerer import answer
from gaze_vlm.models.local import LocalModel
from gaze_vlm.settings import MethodSettings, ModelSettings

MODELS = ("smolvlm-256m", "smolvlm-500m")
PROMPTS = ("{question}", "{question} Answer briefly.")
# Least region in degrees, prompt, and the start of the reply.
NAMING = [
    (20, "{question}", "This is a"),
    *[(28, "{question}", start) for start in ("", "This is", "The image shows", "This is a")],
    (36, "{question}", "This is a"),
]
MORE_NAMING = [
    (20, "{question}", ""),
    (20, "{question} Answer briefly.", ""),
    (20, "{question} Name the object in the center.", ""),
    (20, "{question} Name the object in the center.", "This is a"),
    (20, "What is the main object in this image?", ""),
    (14, "{question}", "This is a"),
]
PREFACES = (
    "The first image is the whole scene. The second is where I am looking: answer about it. ",
    "The second image is a close-up of the first. Look at the second image. ",
    "The first image is the scene, and the second is a close-up. ",
)
COLOURS = ("red", "green", "blue", "yellow", "purple", "orange")
WORDS = ("exit", "pull", "sugar", "fragile", "closed", "danger")
Trial = tuple[dict[str, object], dict[str, str], Query, Callable[[str], bool]]


def trials(objects: Objects, model: str) -> Iterator[Trial]:
    targets = objects.targets(48, tuning=True)
    for index, target in enumerate(targets):
        named = partial(lambda kind, text: objects.first_named(text) == kind, target.category)
        for degrees, prompt, start in NAMING + (MORE_NAMING if model == MODELS[0] else []):
            query = target.query("What is this?", RegionSettings(min_region_deg=degrees))
            key = {"kind": "name", "variant": f"{degrees}°, {prompt} → '{start}'", "id": target.id}
            yield key, {"naming_prompt": prompt, "naming_reply_start": start}, query, named
        if index < 24 and model == MODELS[0]:
            query = target.query("What is this?")
            for preface in PREFACES:
                key = {"kind": "two_scale", "variant": preface, "id": target.id}
                yield key, {"two_scale_preface": preface}, query, named
        if index < 12:
            for kind, query, word in _other_kinds(target, targets[index - 1], index):
                said = partial(lambda w, text: bool(re.search(rf"\b{w}\b", text.lower())), word)
                for prompt in PROMPTS:
                    key = {"kind": kind, "variant": prompt, "id": target.id}
                    yield key, {"prompt": prompt}, query, said


def _other_kinds(target: Target, other: Target, index: int) -> Iterator[tuple[str, Query, str]]:
    """A yes-or-no question, and two about a card drawn where the gaze is."""
    region = RegionSettings(min_region_deg=28)
    asked = other.category if index % 2 else target.category
    truth = "yes" if asked == target.category else "no"
    yield "yes or no", target.query(f"Is this a {asked}?", region), truth
    chance = random.Random(index)
    colour, word = chance.choice(COLOURS), chance.choice(WORDS)
    for kind, question, fill, text in [
        ("colour", "What colour is this card?", colour, ""),
        ("read", "What does this say?", "white", word),
    ]:
        query = target.query(question, region)
        picture = Image.fromarray(images.decode(query.keyframe.frame.data))
        x, y = (query.regions[0].x0 + query.regions[0].x1) / 2, sum(query.regions[0][1::2]) / 2
        draw = ImageDraw.Draw(picture)
        draw.rectangle((x - 50, y - 25, x + 50, y + 25), fill)
        draw.text((x, y), text, "black", ImageFont.load_default(22), "mm")
        keyframe = replace(query.keyframe, frame=images.frame_of_pixels(0, np.asarray(picture)))
        yield kind, replace(query, keyframes=(keyframe,)), text or colour


def main() -> None:
    objects, rows = Objects(data_folder(__doc__)), Rows("prompts")
    for name in MODELS:
        model = LocalModel(ModelSettings(model=name))
        shipped = model.preset
        for key, wording, query, is_right in trials(objects, name):
            if not rows.where(model=name, **key):
                model.preset = replace(shipped, **wording)
                method = "two_scale" if key["kind"] == "two_scale" else "roi"
                text = answer(query, model, MethodSettings(method=method, max_new_tokens=16)).text
                rows.add(model=name, **key, answer=text, right=is_right(text))
    table: list[list[object]] = []
    for kind, variant in sorted({(row["kind"], row["variant"]) for row in rows.where()}):
        groups = [rows.where(model=name, kind=kind, variant=variant) for name in MODELS]
        scores = [f"{sum(r['right'] for r in g)}/{len(g)}" if g else "–" for g in groups]
        table.append([kind, variant, *scores])
    print_table(["Question", "Variant", *MODELS], table)


if __name__ == "__main__":
    main()
