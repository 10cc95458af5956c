"""`referent`: a crop fitted to each object that the question points at. This is askgaze's own."""

from collections.abc import Sequence
from dataclasses import replace

from gaze_core.records import Box, Query
from gaze_vlm.grounding import Grounding, Source
from gaze_vlm.methods.base import Method
from gaze_vlm.models.interface import ModelInput
from gaze_vlm.preset import Preset


class ReferentMethod(Method):
    """Shows each grounded object. With several, the prompt says which word means which image."""

    needs_grounding = True

    def build_input(
        self, query: Query, grounding: Grounding, regions: Sequence[Box], preset: Preset
    ) -> ModelInput:
        crops = super().build_input(query, grounding, regions, preset)
        words = [o.word for o in grounding.objects if o.source is not Source.HEATMAP]
        if len(words) < 2:
            return crops
        legend = "".join(f'Image {number} shows "{word}". ' for number, word in enumerate(words, 1))
        return replace(crops, prompt=legend + crops.prompt)
