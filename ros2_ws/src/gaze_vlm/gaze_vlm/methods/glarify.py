"""`glarify`: whole frames, with gaze heatmaps added to their visual tokens (GLARIFY, section 4.2).

`gaze_vlm.glarify` holds the parts that this method shares with training.
"""

from collections.abc import Hashable, Sequence
from dataclasses import replace

from gaze_core.nlu import parse
from gaze_core.records import Box, Query
from gaze_vlm.glarify.checkpoint import find_checkpoint
from gaze_vlm.glarify.model_inputs import gaze_views_for, views_and_heatmaps
from gaze_vlm.grounding import Grounding, wants_whole_frame
from gaze_vlm.methods.base import Method
from gaze_vlm.methods.full import FullFrameMethod
from gaze_vlm.methods.prompts import after_parent
from gaze_vlm.models.interface import ModelInput
from gaze_vlm.preset import Preset
from gaze_vlm.settings import MethodSettings
from gaze_vlm.views import cut_view


class GlarifyMethod(Method):
    """Uses a trained checkpoint, except for questions that the base model answers better."""

    takes_checkpoint = True

    def __init__(self, settings: MethodSettings) -> None:
        super().__init__(settings)
        self.needs_grounding = settings.glarify_views == "primary_and_crop"
        self.works_ahead_of_words = settings.glarify_views != "keyframes"

    def views_key(self, query: Query) -> Hashable:
        return query.keyframe.frame.stamp_ns  # The heatmap is added after the encoder.

    def for_query(self, query: Query) -> Method:
        if wants_whole_frame(query, self.settings):
            return FullFrameMethod(self.settings)
        if self.settings.glarify_reading == "base" and parse(query.utterance.text).asks_to_read:
            # The shipped checkpoint reads print worse than its base model does.
            return _FrameAndCropMethod(replace(self.settings, method="referent"))
        return self

    def build_input(
        self, query: Query, grounding: Grounding, regions: Sequence[Box], preset: Preset
    ) -> ModelInput:
        if not query.regions:  # There was no gaze to draw a heatmap from.
            return super().build_input(query, grounding, regions, preset)
        checkpoint = find_checkpoint(self.settings.checkpoint, preset.source)
        gaze_views = gaze_views_for(query, self.settings, preset, regions)
        views, heatmaps = views_and_heatmaps(gaze_views, preset, checkpoint.metadata)
        crops = tuple(gaze_view.box for gaze_view in gaze_views if gaze_view.box)
        # The checkpoint was trained on bare questions, so the preset's wording is left out.
        prompt = after_parent(query, query.utterance.text.strip())
        return ModelInput(self.settings.method, views, crops, prompt, "", heatmaps, checkpoint)


class _FrameAndCropMethod(Method):
    """Shows the base model the whole frame, and then `referent`'s crops."""

    needs_grounding = True

    def build_input(
        self, query: Query, grounding: Grounding, regions: Sequence[Box], preset: Preset
    ) -> ModelInput:
        crops = super().build_input(query, grounding, regions, preset)
        if not regions:
            return crops
        whole_frame = cut_view(query.keyframe.frame, None, preset, self.settings.frame_px)
        return replace(crops, views=(whole_frame, *crops.views))
