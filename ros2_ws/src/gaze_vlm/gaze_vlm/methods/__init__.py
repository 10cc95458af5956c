"""A query in; views and a prompt out.

`roi` and `two_scale` are GazeVLM's sections 4.1 and 4.2, and `glarify` is GLARIFY's 4.2.
`referent` is our own.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from gaze_core import images
from gaze_core.heatmap import box_iou
from gaze_core.language import asks_for_a_name, asks_to_read, is_about_the_scene
from gaze_core.records import AudioChunk, Box, Pixels, Query
from gaze_vlm.glarify.checkpoint import Checkpoint, find_checkpoint
from gaze_vlm.glarify.model_inputs import glarify_sights, views_and_heatmaps
from gaze_vlm.grounding.regions import at_the_gaze, fitted
from gaze_vlm.preset import Preset
from gaze_vlm.settings import MethodSettings
from gaze_vlm.views import scene_of, shaped, view_of, whole_tokens

_SAME_VIEW = 0.5
"""A held view, which may be encoded already, stands in for the question's own from this overlap."""


@dataclass(frozen=True, slots=True, eq=False)
class ModelInput:
    """All that a model is given. The views are at their final size.

    With a checkpoint, each view has a heatmap. With `sound`, that is the question.
    """

    method: str
    views: tuple[Pixels, ...]
    regions: tuple[Box, ...]
    prompt: str
    reply_start: str = ""
    heatmaps: tuple[NDArray[np.float32], ...] = ()
    checkpoint: Checkpoint | None = None
    sound: AudioChunk | None = None

    @property
    def reasons(self) -> bool:
        return bool(self.checkpoint and self.checkpoint.description.reasons)

    def sha256(self) -> str:
        shapes = [view.shape for view in self.views]
        digest = hashlib.sha256(repr((shapes, self.prompt, self.reply_start)).encode())
        for view in self.views:
            digest.update(view.tobytes())
        for heatmap in self.heatmaps:
            digest.update(heatmap.tobytes())
        if self.sound:
            digest.update(self.sound.samples.tobytes())
        if self.checkpoint:
            digest.update(self.checkpoint.description.weights_sha256.encode())
        return digest.hexdigest()


def regions_of(query: Query, settings: MethodSettings) -> tuple[Box, ...]:
    """What the chosen method would show. Nothing means the whole frame."""
    settings = _suited(query, settings)
    if settings.method == "full":
        return ()
    if settings.method in ("roi", "two_scale"):
        return query.regions
    if not settings.fits_regions or _needs_no_gaze(query, settings):
        return ()
    fit = at_the_gaze if asks_to_read(query.utterance.text) else fitted
    found = tuple(fit(each, query.keyframe, settings) for each in query.referents)
    if query.focus and fit is fitted and len(found) == 1:
        held = fitted(query.focus, query.keyframe, settings)
        return (held,) if box_iou(held, found[0]) >= _SAME_VIEW else found
    return found or query.regions


def model_input(
    query: Query,
    settings: MethodSettings,
    preset: Preset,
    chosen: Sequence[Box] | None = None,
) -> ModelInput:
    """The input that the chosen method makes. Without gaze, every method is `full`."""
    asked_for, settings = settings.method, _suited(query, settings)
    chosen = regions_of(query, settings) if chosen is None else chosen
    sound = query.utterance.sound if settings.question_as == "audio" else None
    by_heatmap = settings.method == "glarify" and not _needs_no_gaze(query, settings)
    if sound:
        query = replace(query, utterance=replace(query.utterance, text=""))
    if by_heatmap and query.regions:
        given = _glarify_input(query, settings, preset, chosen)
    else:
        given = _cropped_input(query, settings, preset, chosen, settings.method != asked_for)
    return replace(given, prompt=given.prompt.strip(), sound=sound)


def _suited(query: Query, settings: MethodSettings) -> MethodSettings:
    """Our checkpoint reads worse than its base, so that is shown the frame and referent's crop."""
    allowed = settings.method == "glarify" and settings.glarify_reading == "base"
    base_reads = allowed and asks_to_read(query.utterance.text)
    return replace(settings, method="referent") if base_reads else settings


def _needs_no_gaze(query: Query, settings: MethodSettings) -> bool:
    about = query.parent_question if query.parent_id else query.utterance.text
    return settings.scene_questions == "whole_frame" and is_about_the_scene(about)


def _glarify_input(
    query: Query, settings: MethodSettings, preset: Preset, crops: Sequence[Box]
) -> ModelInput:
    """The question goes in as it was asked: the training has taught the model how to reply."""
    checkpoint = find_checkpoint(settings.checkpoint, preset.source)
    sights = glarify_sights(query, settings, preset, crops)
    views, heatmaps = views_and_heatmaps(sights, preset, checkpoint.description)
    regions = tuple(sight.box for sight in sights if sight.box)
    prompt = _after_parent(query, query.utterance.text.strip())
    return ModelInput("glarify", views, regions, prompt, "", heatmaps, checkpoint)


def _cropped_input(
    query: Query,
    settings: MethodSettings,
    preset: Preset,
    chosen: Sequence[Box],
    beside_frame: bool,
) -> ModelInput:
    frame = query.keyframe.frame
    view = partial(view_of, frame, preset=preset, frame_px=settings.frame_px)
    prompt, reply_start = _wording(query, preset)
    if not chosen:
        return ModelInput("full", (view(None),), (), prompt, reply_start)

    regions = tuple(shaped(each, frame.width_px, frame.height_px, preset) for each in chosen)
    views = [view(box) for box in regions]
    if beside_frame:
        views.insert(0, view(None))
    elif settings.method == "two_scale":
        side = whole_tokens(settings.thumbnail_px or preset.default_thumbnail_px, preset)
        views.insert(0, images.resize(scene_of(frame, settings.frame_px), side, side))
        prompt = preset.two_scale_preface + prompt
    elif settings.method == "referent" and len(views) == len(query.referents) > 1:
        named = (f'Image {n} shows "{r.word}". ' for n, r in enumerate(query.referents, 1))
        prompt = "".join(named) + prompt
    return ModelInput(settings.method, tuple(views), regions, prompt, reply_start)


def _wording(query: Query, preset: Preset) -> tuple[str, str]:
    """The prompt, and the start of the reply."""
    question = query.utterance.text.strip()
    if asks_for_a_name(question) and len(query.referents) < 2:
        template = preset.naming_prompt or preset.prompt
        return template.replace("{question}", question), preset.naming_reply_start
    return _after_parent(query, preset.prompt.replace("{question}", question)), ""


def _after_parent(query: Query, prompt: str) -> str:
    if not query.parent_answer:
        return prompt
    return f"I asked: {query.parent_question} You said: {query.parent_answer}\n{prompt}"
