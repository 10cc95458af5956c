"""`foveated`: a wide view that is encoded ahead, from which the object's mask selects the tokens.

This is askgaze's own method. docs/models.md describes it.
"""

import re
from collections.abc import Hashable, Sequence
from dataclasses import replace
from math import log

import cv2
import numpy as np

from gaze_core.colours import colour_shares
from gaze_core.heatmap import expand_box
from gaze_core.nlu import parse
from gaze_core.records import Box, Frame, Pixels, Query, SceneView
from gaze_vlm.cancellation import CancelCheck
from gaze_vlm.grounding import GroundedObject, Grounding, SoftMask, wants_whole_frame
from gaze_vlm.grounding.objects import SURE_PROBABILITY
from gaze_vlm.grounding.stage import count_things, scene_view_of
from gaze_vlm.methods.base import Method
from gaze_vlm.methods.full import FullFrameMethod
from gaze_vlm.methods.in_context import NamedInFrameMethod
from gaze_vlm.methods.prompts import build_prompt
from gaze_vlm.methods.referent import ReferentMethod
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
    """Leaves reading, and questions about several objects, to `referent`'s tight crops."""

    needs_grounding = True
    takes_history = True

    def __init__(self, settings: MethodSettings) -> None:
        super().__init__(settings)
        self.uses_scene_views = self.works_ahead_of_words = settings.fit == "outline"

    def for_query(self, query: Query) -> Method:
        intent = parse(query.utterance.text)
        if wants_whole_frame(query, self.settings):
            return FullFrameMethod(self.settings)
        if intent.asks_to_read or count_things(query) > 1:
            return ReferentMethod(self.settings)
        if self.settings.scene_questions != "whole_frame":
            return self
        if intent.asks_for_action:  # From a scene view, the model gives poses such as "standing".
            return FullFrameMethod(self.settings)
        return NamedInFrameMethod(self.settings) if intent.asks_for_relation else self

    def views_key(self, query: Query) -> Hashable:
        view = scene_view_of(query) if self.uses_scene_views else None
        return view.key if view else super().views_key(query)

    def encode_ahead(self, view: SceneView, model: Model, cancelled: CancelCheck) -> None:
        if model.preset.selects_tokens:
            model.encode(self._cut_downscaled_view(view.frame, view.box, model.preset), cancelled)

    def build_input(
        self, query: Query, grounding: Grounding, regions: Sequence[Box], preset: Preset
    ) -> ModelInput:
        target = next(iter(grounding.objects), None)
        if not (target and target.view):
            shown = super().build_input(query, grounding, regions, preset)
        elif not self._is_about(target, query):
            return FullFrameMethod(self.settings).build_input(query, Grounding(), (), preset)
        elif preset.selects_tokens:
            shown = self._masked_view(query, target, regions, preset)
        else:
            crop = super().build_input(query, grounding, regions, preset)
            shown = _after_outlined_scene(query, target, crop, preset)
        return replace(shown, spoken_start=spoken_start(shown.reply_start))

    def _is_about(self, target: GroundedObject, query: Query) -> bool:
        """False for "what colour is the wall?", unless the wearer is looking at a wall."""
        from gaze_vlm.grounding.word_evidence import is_of_kind  # Imports torch.

        intent = parse(query.utterance.text)
        if query.parent_id or intent.needs_gaze:
            return True
        return is_of_kind(next(iter(self._likely_names(target, query))), intent.description)

    def _masked_view(
        self, query: Query, target: GroundedObject, regions: Sequence[Box], preset: Preset
    ) -> ModelInput:
        view, mask = target.view, target.view_mask
        assert view
        assert mask is not None
        prompt, reply_start = build_prompt(query, preset)
        names = self._likely_names(target, query) if reply_start else {}
        box, is_small = view.box, np.mean(mask > 127) < _SMALL_SIDE**2
        has_spare_pixels = box.x1 - box.x0 >= _MIN_SPARE_PIXELS * preset.max_view_px
        is_recognised = max(names.values(), default=0) > SURE_PROBABILITY
        if is_small and has_spare_pixels and not (is_recognised or self.settings.frame_px):
            box, mask = _closer_view(box, mask)
        pixels = self._cut_downscaled_view(view.frame, box, preset)
        if not reply_start and parse(query.utterance.text).asks_for_colour:
            names = _likely_colours(pixels, mask)
        return ModelInput(
            self.settings.method,
            (pixels,),
            tuple(regions),
            prompt,
            reply_start,
            view_mask=mask,
            name_biases=name_biases(names),
        )

    def _likely_names(self, target: GroundedObject, query: Query) -> dict[str, float]:
        from gaze_vlm.grounding.naming import likely_names  # Imports torch.

        return likely_names(target, query.keyframe.frame, self.settings.segmenter)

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


def spoken_start(reply_start: str) -> str:
    """What the wearer hears in place of a naming reply's start, such as "The main object is a"."""
    if not reply_start:
        return ""
    article = re.search(r" an?$", reply_start)
    return "That's" + (article[0] if article else "")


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
