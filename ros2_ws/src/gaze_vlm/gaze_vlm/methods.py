"""A query in; views and a prompt out. `roi` and `two_scale` are GazeVLM's sections 4.1 and 4.2."""

import hashlib
import math
import re
from dataclasses import dataclass

from gaze_core import images
from gaze_core.heatmap import grown
from gaze_core.records import Box, Pixels, Query
from gaze_vlm.preset import Preset
from gaze_vlm.settings import MethodSettings

_NAMING = re.compile(r"\bwhat(['’]s| is| was) (this|that|it)( thing| here| there)*\W*$", re.I)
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


def model_input(query: Query, settings: MethodSettings, preset: Preset) -> ModelInput:
    """The input that the chosen method makes. Without a region, every method is `full`."""
    scene = images.decode(query.keyframe.frame.data)
    height, width = scene.shape[:2]
    if settings.frame_px:
        scene = images.resize(scene, settings.frame_px, settings.frame_px)
    question = query.utterance.text.strip()
    template, reply_start = preset.prompt, ""
    if _NAMING.search(question):
        template, reply_start = preset.naming_prompt or template, preset.naming_reply_start
    prompt = template.replace("{question}", question)

    if settings.method == "full" or not query.regions:
        return ModelInput("full", (_fitted(scene, preset),), (), prompt, reply_start)

    regions = tuple(_shaped(box, width, height, preset) for box in query.regions)
    views = tuple(_fitted(_crop(scene, box, width, height), preset) for box in regions)
    if settings.method == "two_scale":
        side = _whole_tokens(settings.thumbnail_px or preset.default_thumbnail_px, preset)
        views = (images.resize(scene, side, side), *views)
        prompt = preset.two_scale_preface + prompt
    return ModelInput(settings.method, views, regions, prompt, reply_start)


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


def _fitted(pixels: Pixels, preset: Preset) -> Pixels:
    return images.resize(pixels, *view_size(pixels.shape[1], pixels.shape[0], preset))


def _whole_tokens(side_px: float, preset: Preset) -> int:
    return max(1, round(side_px / preset.token_px)) * preset.token_px
