"""`foveated`: a wide view that is encoded ahead, from which the object's mask selects the tokens.

This is askgaze's own method. docs/models.md describes it.
"""

from collections.abc import Hashable
from dataclasses import replace
from math import log

import cv2
import numpy as np

from gaze_core.colours import colour_shares
from gaze_core.heatmap import expand_box
from gaze_core.nlu import Kind
from gaze_core.records import Box, Frame, Pixels, Query, SceneView
from gaze_vlm.cancellation import CancelCheck
from gaze_vlm.framing import Framing, View
from gaze_vlm.grounding import GroundedObject, SoftMask
from gaze_vlm.methods.base import Method
from gaze_vlm.methods.prompts import build_prompt
from gaze_vlm.models.interface import Model, ModelInput
from gaze_vlm.preset import Preset
from gaze_vlm.settings import MethodSettings
from gaze_vlm.views import cut_view, frame_pixels, masked_view_px, resize_for_model

_SMALL_SIDE = 0.07
"""An object whose side is under this share of the view's covers about two patches each way."""
_CLOSER_SIDE, _MIN_SPARE_PIXELS = 0.3, 1.3
_BIAS_SCALE, _NEUTRAL_PROBABILITY = 2.5, 0.007
"""A name's logit bias grows with its log probability, from zero at the neutral probability."""
_OUTLINE_RGB = (255, 0, 0)


class FoveatedMethod(Method):
    """Shows one outlined object on its scene view, and anything else as `referent` does."""

    needs_grounding = True

    def __init__(self, settings: MethodSettings) -> None:
        super().__init__(settings)
        self.shows_scene_views = self.needs_outlines

    def views_key(self, query: Query) -> Hashable:
        if self.shows_scene_views and query.scene_view:
            return query.scene_view.key
        return super().views_key(query)

    def encode_ahead(self, view: SceneView, model: Model, cancelled: CancelCheck) -> None:
        if model.preset.selects_tokens:
            model.encode(self._cut_downscaled_view(view.frame, view.box, model.preset), cancelled)

    def sure_names(self, view: View, preset: Preset) -> tuple[str, ...]:
        """The small model adds nothing to a sure name, and may turn a bottle into its opener.

        It cannot name two images at once, so for several things any likely name is better.
        """
        is_plain = preset.selects_tokens and preset.naming_reply_start and not preset.system_prompt
        asks_name = view.query.intent.kind is Kind.NAME and view.framing is Framing.OBJECT
        things = view.grounding.things
        names = tuple(each.sure_name or (each.name(0) if things[1:] else "") for each in things)
        return names if is_plain and asks_name and all(names) else ()

    def show(self, view: View, preset: Preset) -> ModelInput:
        things = view.grounding.things
        if view.framing is not Framing.OBJECT or len(things) != 1 or not things[0].view:
            return super().show(view, preset)
        if preset.selects_tokens:
            return self._masked_view(view, things[0], preset)
        return _after_outlined_scene(view.query, things[0], super().show(view, preset), preset)

    def _masked_view(self, view: View, target: GroundedObject, preset: Preset) -> ModelInput:
        scene_view, mask = target.view, target.view_mask
        assert scene_view
        assert mask is not None
        prompt, reply_start = build_prompt(view.query, preset)
        box, is_small = scene_view.box, np.mean(mask > 127) < _SMALL_SIDE**2
        has_spare_pixels = box.x1 - box.x0 >= _MIN_SPARE_PIXELS * preset.max_view_px
        is_named_already = reply_start and target.name()
        if is_small and has_spare_pixels and not (is_named_already or self.settings.frame_px):
            box, mask = _closer_view(box, mask)
        pixels = self._cut_downscaled_view(scene_view.frame, box, preset)
        first_words = target.names if reply_start else {}
        if view.query.intent.kind is Kind.COLOUR:
            first_words = _likely_colours(pixels, mask)
        return ModelInput(
            self.settings.method,
            (pixels,),
            self.regions(view),
            prompt,
            reply_start,
            view_mask=mask,
            name_biases=name_biases(first_words),
        )

    def _cut_downscaled_view(self, frame: Frame, box: Box, preset: Preset) -> Pixels:
        side_px = masked_view_px(preset)
        smaller = replace(preset, min_view_px=side_px, max_view_px=side_px)
        return cut_view(frame, box, smaller, self.settings.frame_px)


def name_biases(names: dict[str, float]) -> tuple[tuple[str, float], ...]:
    """What to add to the model's logits for each likely name. No other word is made less likely."""
    biases = ((name, _BIAS_SCALE * log(p / _NEUTRAL_PROBABILITY)) for name, p in names.items())
    return tuple((name, round(bias, 1)) for name, bias in biases if bias > 0)


def _likely_colours(view: Pixels, mask: SoftMask) -> dict[str, float]:
    """Each colour's share of the masked pixels. Names are capitalised, as they start the reply."""
    on_grid = np.asarray(cv2.resize(view, mask.shape[::-1], interpolation=cv2.INTER_AREA), np.uint8)
    return {name.capitalize(): share for name, share in colour_shares(on_grid, mask > 127).items()}


def _after_outlined_scene(
    query: Query, target: GroundedObject, crop: ModelInput, preset: Preset
) -> ModelInput:
    """For a model that cannot take selected tokens: the outlined scene, and then the crop."""
    scene = frame_pixels(query.keyframe.frame, 0).copy()
    mask = np.array(target.mask)
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    cv2.drawContours(scene, contours, -1, _OUTLINE_RGB, max(1, scene.shape[1] // 250))
    views = (resize_for_model(scene, preset), *crop.views)
    return replace(crop, views=views, prompt=preset.outline_preface + crop.prompt)


def _closer_view(box: Box, mask: SoftMask) -> tuple[Box, SoftMask]:
    """A smaller square of the view around the object, and the mask on it."""
    cells, side_px = len(mask), box.x1 - box.x0
    x, y, width, height = cv2.boundingRect((mask > 127).view(np.uint8))
    closer = round(_CLOSER_SIDE * cells)
    inner = expand_box(Box(x, y, x + width, y + height), (closer, closer), (cells, cells))
    corners_px = np.array(inner) * side_px // cells + (box.x0, box.y0) * 2
    zoomed = cv2.resize(mask[inner.y0 : inner.y1, inner.x0 : inner.x1], (cells, cells))
    return Box(*corners_px.tolist()), np.asarray(zoomed, np.uint8)
