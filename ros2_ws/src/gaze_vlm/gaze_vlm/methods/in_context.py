"""How `foveated` answers about relations and counts: the whole frame, and the object's name."""

from collections.abc import Sequence
from dataclasses import replace

from gaze_core.nlu import parse
from gaze_core.records import Box, Query
from gaze_vlm.grounding import Grounding
from gaze_vlm.grounding.objects import SURE_PROBABILITY
from gaze_vlm.methods.full import FullFrameMethod
from gaze_vlm.models.interface import ModelInput
from gaze_vlm.preset import Preset


class NamedInFrameMethod(FullFrameMethod):
    """The frame cannot show what "this" is, so the prompt says it, if the recognizer is sure."""

    needs_grounding = True

    def select_regions(self, query: Query, grounding: Grounding) -> tuple[Box, ...]:
        return ()

    def build_input(
        self, query: Query, grounding: Grounding, regions: Sequence[Box], preset: Preset
    ) -> ModelInput:
        from gaze_vlm.grounding.naming import likely_names  # Imports torch.

        shown = super().build_input(query, grounding, regions, preset)
        if not (grounding.objects and parse(query.utterance.text).needs_gaze):
            return shown
        names = likely_names(grounding.objects[0], query.keyframe.frame, self.settings.segmenter)
        sure = [name for name, probability in names.items() if probability > SURE_PROBABILITY]
        preface = preset.name_preface.replace("{name}", sure[0]) if sure else ""
        return replace(shown, prompt=preface + shown.prompt)
