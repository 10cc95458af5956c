"""A query in; views and a prompt out.

`roi` and `two_scale` are GazeVLM's sections 4.1 and 4.2. `referent` is our own.
"""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass

from gaze_core import images
from gaze_core.heatmap import grown
from gaze_core.language import asks_for_a_name, asks_to_read, is_about_the_scene
from gaze_core.records import Box, Pixels, Query
from gaze_vlm.fitting import at_the_gaze, fitted
from gaze_vlm.preset import Preset
from gaze_vlm.settings import MethodSettings

_MAX_ASPECT = 20


@dataclass(frozen=True, slots=True, eq=False)
class ModelInput:
    """All that a model is given. The views are at their final size."""

    method: str
    views: tuple[Pixels, ...]
    regions: tuple[Box, ...]
    prompt: str
    reply_start: str = ""

    def sha256(self) -> str:
        shapes = [view.shape for view in self.views]
        digest = hashlib.sha256(repr((shapes, self.prompt, self.reply_start)).encode())
        for view in self.views:
            digest.update(view.tobytes())
        return digest.hexdigest()


def regions_of(query: Query, settings: MethodSettings) -> tuple[Box, ...]:
    """What the chosen method would show. Nothing means the whole frame."""
    if settings.method == "full":
        return ()
    if settings.method != "referent":
        return query.regions
    about = query.parent_question if query.parent_id else query.utterance.text
    if settings.scene_questions == "whole_frame" and is_about_the_scene(about):
        return ()
    fit = at_the_gaze if asks_to_read(query.utterance.text) else fitted
    found = tuple(fit(each, query.keyframe, settings) for each in query.referents)
    return found or query.regions


def model_input(
    query: Query,
    settings: MethodSettings,
    preset: Preset,
    chosen: Sequence[Box] | None = None,
) -> ModelInput:
    """The input that the chosen method makes. Without a region, every method is `full`."""
    chosen = regions_of(query, settings) if chosen is None else chosen
    scene = images.decode(query.keyframe.frame.data)
    height, width = scene.shape[:2]
    if settings.frame_px:
        scene = images.resize(scene, settings.frame_px, settings.frame_px)
    prompt, reply_start = _wording(query, preset)
    if not chosen:
        return ModelInput("full", (_sized(scene, preset),), (), prompt, reply_start)

    regions = tuple(_shaped(each, width, height, preset) for each in chosen)
    views = [_sized(_crop(scene, box, width, height), preset) for box in regions]
    if settings.method == "two_scale":
        side = _whole_tokens(settings.thumbnail_px or preset.default_thumbnail_px, preset)
        views.insert(0, images.resize(scene, side, side))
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
    prompt = preset.prompt.replace("{question}", question)
    if query.parent_answer:
        prompt = f"I asked: {query.parent_question} You said: {query.parent_answer}\n{prompt}"
    return prompt, ""


def view_size(width_px: int, height_px: int, preset: Preset) -> tuple[int, int]:
    """The size nearest to an image's that the model reads well."""
    side = math.sqrt(width_px * height_px)
    fitted = min(max(side, preset.min_view_px), preset.max_view_px)
    if preset.view_shape == "square":
        return _whole_tokens(fitted, preset), _whole_tokens(fitted, preset)
    stretch = math.sqrt(min(max(width_px / height_px, 1 / _MAX_ASPECT), _MAX_ASPECT))
    return _whole_tokens(fitted * stretch, preset), _whole_tokens(fitted / stretch, preset)


def _shaped(box: Box, width_px: int, height_px: int, preset: Preset) -> Box:
    """A model that takes only squares gets more of the scene, not a stretched region."""
    if preset.view_shape != "square":
        return box
    side = max(box.x1 - box.x0, box.y1 - box.y0)
    return grown(box, (side, side), (width_px, height_px))


def _crop(scene: Pixels, box: Box, width_px: int, height_px: int) -> Pixels:
    """The part of `scene`, which may have been shrunk, under a box in frame pixels."""
    rows, columns = scene.shape[:2]
    return scene[
        box.y0 * rows // height_px : math.ceil(box.y1 * rows / height_px),
        box.x0 * columns // width_px : math.ceil(box.x1 * columns / width_px),
    ]


def _sized(pixels: Pixels, preset: Preset) -> Pixels:
    return images.resize(pixels, *view_size(pixels.shape[1], pixels.shape[0], preset))


def _whole_tokens(side_px: float, preset: Preset) -> int:
    return max(1, round(side_px / preset.token_px)) * preset.token_px
