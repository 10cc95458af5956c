"""Running the chosen method on a query: grounding, then regions, then the model's input."""

from dataclasses import dataclass, replace

from gaze_core.errors import InputError
from gaze_core.language import pointing_words
from gaze_core.records import Box, Query
from gaze_vlm.grounding import Grounding, ground
from gaze_vlm.methods.base import Method
from gaze_vlm.models.interface import ModelInput
from gaze_vlm.preset import Preset
from gaze_vlm.registries import METHODS
from gaze_vlm.settings import MethodSettings


@dataclass(frozen=True, slots=True, eq=False)
class ViewPlan:
    """What will be shown for one query. It does not depend on the model.

    `method` is the one that handles the query, after any delegation. No `regions` means the whole
    frame.
    """

    method: Method
    grounding: Grounding
    regions: tuple[Box, ...]


def create_method(settings: MethodSettings) -> Method:
    """Create the method that the settings name. A broken plugin raises `InputError`."""
    method_class = METHODS.load(settings.method)
    if not (isinstance(method_class, type) and issubclass(method_class, Method)):
        raise InputError(
            f"The plugin '{settings.method}' is not a subclass of gaze_vlm.methods.Method."
        )
    return method_class(settings)


def plan_views(query: Query, settings: MethodSettings) -> ViewPlan:
    """Ground the query, if its method needs that, and choose the regions to show."""
    method = create_method(settings).for_query(query)
    grounding = (
        ground(query, settings, method.uses_scene_views) if method.needs_grounding else Grounding()
    )
    return ViewPlan(method, grounding, tuple(method.select_regions(query, grounding)))


def objects_meant(query: Query, settings: MethodSettings, plan: ViewPlan | None) -> Grounding:
    """What the query points at, even if its plan shows the whole frame or it has no plan."""
    if plan and (plan.method.needs_grounding or not pointing_words(query.utterance)):
        return plan.grounding
    method = create_method(settings)
    return (
        ground(query, settings, method.uses_scene_views) if method.needs_grounding else Grounding()
    )


def build_model_input(
    query: Query, settings: MethodSettings, preset: Preset, plan: ViewPlan | None = None
) -> ModelInput:
    """Build the model's input for an answerable query. `plan` defaults to `plan_views`' result."""
    plan = plan or plan_views(query, settings)
    audio = query.utterance.sound if settings.question_as == "audio" else None
    if audio:  # The audio replaces the transcript in the prompt.
        query = replace(query, utterance=replace(query.utterance, text=""))
    model_input = plan.method.build_input(query, plan.grounding, plan.regions, preset)
    return replace(model_input, prompt=model_input.prompt.strip(), audio=audio)
