"""The base class of all methods."""

from collections.abc import Hashable, Sequence

from gaze_core.nlu import parse
from gaze_core.records import Box, Query, SceneView
from gaze_vlm.cancellation import CancelCheck
from gaze_vlm.grounding import Grounding, prepare_grounding
from gaze_vlm.methods.prompts import build_prompt
from gaze_vlm.models.interface import Model, ModelInput
from gaze_vlm.preset import Preset
from gaze_vlm.settings import MethodSettings, ModelSettings
from gaze_vlm.views import cut_view, expand_to_view_shape


class Method:
    """Decides what a model is shown for a query.

    To add a method, subclass this and name the subclass in an `askgaze.methods` entry point. Most
    methods override only `select_regions`. Those that do more than crop also override
    `build_input`. The result must depend only on the arguments and the settings, so that live,
    replayed and offline runs agree.

    Attributes:
        needs_gaze: The method is pointless without gaze, so `askgaze ask` requires `--gaze`.
        needs_grounding: Run the grounding stage, with its segmenter, for each query. Otherwise
            the method gets an empty `Grounding`, and the segmenter is never downloaded.
        takes_checkpoint: The method's inputs carry a trained checkpoint, which is applied inside
            the model. Such a method cannot run on a server.
        takes_history: The model gets the last turns as chat turns. Otherwise only a follow-up's
            prompt quotes one exchange, as in release 0.1.0.
        works_ahead_of_words: The views hold still while the wearer speaks, so encoding them
            before any words are transcribed is worthwhile.
        uses_scene_views: Ground on the query's scene view, and get `encode_ahead` calls.
    """

    needs_gaze = True
    needs_grounding = False
    takes_checkpoint = False
    takes_history = False
    works_ahead_of_words = False
    uses_scene_views = False

    def __init__(self, settings: MethodSettings) -> None:
        self.settings = settings

    def prepare(self, model: ModelSettings, warm: bool = False) -> None:
        """Load what the method needs besides the model. `warm` also pays its first-call costs."""
        if self.needs_grounding:
            prepare_grounding(self.settings, model, warm, self.uses_scene_views)

    def for_query(self, query: Query) -> "Method":
        """Return the method that handles this query. Override to delegate some queries."""
        return self

    def views_key(self, query: Query) -> Hashable:
        """A cheap key that is equal for queries which will probably be shown the same views."""
        is_reading = parse(query.utterance.text).asks_to_read
        return query.keyframe.frame.stamp_ns, query.referents, is_reading

    def encode_ahead(self, view: SceneView, model: Model, cancelled: CancelCheck) -> None:
        """Have the model encode a scene view before any question. This must only fill caches."""

    def select_regions(self, query: Query, grounding: Grounding) -> tuple[Box, ...]:
        """Return the regions to show, in pixels of the primary keyframe; none for all of it."""
        return grounding.regions

    def build_input(
        self, query: Query, grounding: Grounding, regions: Sequence[Box], preset: Preset
    ) -> ModelInput:
        """Build one view of each region, and the preset's prompt.

        Without regions, the input is the whole frame and its method is reported as `full`.
        """
        frame, frame_px = query.keyframe.frame, self.settings.frame_px
        prompt, reply_start = build_prompt(query, preset)
        if not regions:
            view = cut_view(frame, None, preset, frame_px)
            return ModelInput("full", (view,), (), prompt, reply_start)
        boxes = tuple(expand_to_view_shape(region, frame, preset) for region in regions)
        views = tuple(cut_view(frame, box, preset, frame_px) for box in boxes)
        return ModelInput(self.settings.method, views, boxes, prompt, reply_start)
