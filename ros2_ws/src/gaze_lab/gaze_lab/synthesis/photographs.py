"""Examples from outlined photographs: the simulated wearer looks, and outlines give the rest."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from tqdm import tqdm

from gaze_core.errors import InputError
from gaze_lab.synthesis.question_templates import QUESTION_KIND_WEIGHTS, sample_question
from gaze_lab.synthesis.settings import SynthesisSettings
from gaze_lab.synthesis.teacher import Teacher
from gaze_lab.synthesis.training_set import Example, split_by_group, store_frames
from gaze_sim.coco import CocoDataset, ObjectInstance, Photograph, split_of
from gaze_sim.wearer.scenarios import Scenario, load_pixels, simulate_recording
from gaze_sim.wearer.settings import WearerSettings
from gaze_tracker.queries import QueryBuilder
from gaze_vlm.glarify.gaze_views import GazeTrace, GazeView
from gaze_vlm.glarify.model_inputs import glarify_sights
from gaze_vlm.methods import regions_of
from gaze_vlm.preset import Preset
from gaze_vlm.settings import MethodSettings, ModelSettings

_LAYOUTS = {"keyframes": 0.48, "primary": 0.42, "primary_and_crop": 0.1}
_AREA = (0.007, 0.5)
_NEAR = 0.012
"""Gaze this close to an outline, as a share of the frame's width, is on the thing."""
# The head is still, so that every question about a photograph has the same frame to encode.
_NOISY = WearerSettings(head_sway_deg_s=0, head_follow=0)
_CLEAN = WearerSettings(noise=0)
_BUILDER = QueryBuilder.pick(
    {"head_motion": "ignore", "keyframe_choice": "main_look", "hold_deg": 0}
)
_SQUARE_VIEWS = Preset(view_shape="square")


def photograph_examples(
    coco: Path, folder: Path, settings: SynthesisSettings
) -> tuple[list[Example], dict[str, Any]]:
    """The examples, and what to say of them. The laboratory's test photographs are never used."""
    targets = _targets(CocoDataset(coco), settings)
    if not targets:
        raise InputError(
            f"{coco}: no photograph of the train split shows two kinds of thing, one of which "
            f"covers {_AREA[0]:.1%} to {_AREA[1]:.0%} of it."
        )
    teacher = Teacher(ModelSettings(model=settings.teacher), folder) if settings.teacher else None
    kinds = {
        kind: share for kind, share in QUESTION_KIND_WEIGHTS.items() if teacher or kind != "open"
    }
    common = Counter(thing.category for _, thing in targets)
    appeal = {index: common[thing.category] ** -0.7 for index, (_, thing) in enumerate(targets)}
    examples, on_target = [], 0
    for number in tqdm(range(settings.attempts), "Questions", mininterval=1):
        seeds = np.random.SeedSequence([settings.synthesis_seed, number])
        chance = np.random.default_rng(seeds)
        photograph, thing = targets[_drawn(appeal, chance)]
        kind, layout = _drawn(kinds, chance), _drawn(_LAYOUTS, chance)
        pixels, magnified = load_pixels(photograph), layout == "primary_and_crop"
        topic, direct = sample_question(kind, photograph, pixels, thing, magnified, chance)
        noisy = _sights(topic, seeds, _NOISY, layout)
        if not (reasoning := _reasoning(topic, noisy)):
            continue
        on_target += 1
        answer = (
            teacher.answer(pixels, direct) if teacher and kind == "open" else topic.truth.reference
        )
        if answer:
            # A frozen language model can be shown where to look, but not taught a new reply.
            clean = _sights(topic, seeds, _CLEAN, "primary") if kind == "name" else []
            group = str(photograph.id)
            example = Example(
                f"{group}-{number}", group, split_by_group(group, settings.held_back), kind,
                "simulated", topic.question, direct, reasoning, answer,
                store_frames(clean, folder), store_frames(noisy, folder),
            )  # fmt: skip
            examples.append(example)
    steps = {
        "Simulated": settings.attempts,
        "With most gaze on the thing": on_target,
        "With a known answer": len(examples),
    }
    return examples, {**_provenance(settings), "survival": steps}


def _provenance(settings: SynthesisSettings) -> dict[str, str]:
    taught = f" Answers to open questions are model-labelled, by {settings.teacher}."
    return {
        "source": "Outlined photographs in COCO's format.",
        "gaze": "Gaze is simulated, over still photographs.",
        "labels": "Questions are templates. Names and reasoning come from the outlines, colours "
        "from a rule over the pixels, and printed words were pasted in."
        + taught
        * bool(settings.teacher),
    }


def _targets(
    coco: CocoDataset, settings: SynthesisSettings
) -> list[tuple[Photograph, ObjectInstance]]:
    """A category that is left out is not even glanced at, so that it is never named."""
    left_out = coco.parse_categories(settings.leave_out, "leave_out")
    usable = []
    for photograph in coco.photographs.values():
        objects = [thing for thing in photograph.objects if thing.category not in left_out]
        if split_of(photograph.id) == "train" and len({thing.category for thing in objects}) > 1:
            usable.append(replace(photograph, objects=objects))
    chosen = np.random.default_rng(settings.synthesis_seed).permutation(len(usable))
    return [
        (photograph, thing)
        for photograph in (usable[index] for index in chosen[: settings.photographs])
        for thing in photograph.objects
        if _AREA[0] <= thing.area_px / photograph.width_px / photograph.height_px <= _AREA[1]
    ]


def _drawn(shares: dict[Any, float], chance: np.random.Generator) -> Any:
    weights = np.array([*shares.values()])
    return [*shares][chance.choice(len(shares), p=weights / weights.sum())]


def _sights(
    topic: Scenario, seeds: np.random.SeedSequence, wearer: WearerSettings, layout: str
) -> list[GazeView]:
    """Through the synchronizer's own core, as a live question would go."""
    recording, heard = simulate_recording(
        topic, [*map(np.random.default_rng, seeds.spawn(4))], wearer
    )
    start_ns, end_ns = _BUILDER.span_ns(heard)
    frames = [each for each in recording.frames() if start_ns <= each.stamp_ns <= end_ns]
    gaze = [each for each in recording.gaze() if start_ns <= each.stamp_ns <= end_ns]
    query = _BUILDER.build("q1", heard, frames, gaze, recording.camera)
    # With all the gaze, since stage 2 is to learn from its noise.
    method = MethodSettings("glarify", "gaze", glarify_views=layout, glarify_gaze="all")
    return glarify_sights(query, method, _SQUARE_VIEWS, regions_of(query, method))


def _reasoning(topic: Scenario, sights: Sequence[GazeView]) -> str:
    """What each frame's gaze is on, and what dominates. Empty if that is not the thing meant."""
    photograph, meant = topic.photograph, topic.looked_at[0].category
    objects = sorted(photograph.objects, key=lambda each: -each.area_px)
    front = np.zeros((photograph.height_px, photograph.width_px), np.int32)
    reach = np.ones((2 * round(_NEAR * photograph.width_px) + 1,) * 2, np.uint8)
    for number, thing in enumerate(objects, 1):
        front[cv2.dilate(photograph.mask(thing), reach) > 0] = number

    def looks(trace: GazeTrace) -> Counter[str]:
        last = np.array(front.shape[::-1]) - 1
        columns, rows = (trace[:, :2] * last).round().astype(int).T
        return Counter(objects[number - 1].category for number in front[rows, columns] if number)

    by_frame = [looks(sight.trace) for sight in sights if not sight.box]
    if [name for name, _ in sum(by_frame, Counter()).most_common(1)] != [meant]:
        return ""
    names = [each.most_common(1)[0][0] if each else "nothing" for each in by_frame]
    return f"Gaze: {', '.join(names)}. Mostly {meant}." if len(names) > 1 else f"Gaze: {meant}."
