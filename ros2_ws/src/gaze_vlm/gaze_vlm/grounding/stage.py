"""The grounding stage: chooses how to locate each referent of a query."""

from dataclasses import replace

import numpy as np

from gaze_core.language import asks_for_a_name, asks_to_read, is_about_the_scene, is_place_word
from gaze_core.records import Keyframe, Query, Referent, SceneView
from gaze_core.scene_view import view_around
from gaze_vlm.cancellation import CancelCheck
from gaze_vlm.grounding import regions
from gaze_vlm.grounding.masks import find_mask
from gaze_vlm.grounding.objects import GroundedObject, Grounding, Source
from gaze_vlm.settings import MethodSettings, ModelSettings


def ground(query: Query, settings: MethodSettings, in_scene_view: bool = False) -> Grounding:
    """Locate the objects that a query points at, on its primary keyframe.

    The query must be answerable (see `gaze_core.outcomes.unanswerable`). The result is empty
    without gaze, and for a question about the whole scene. A frame that cannot be decoded raises
    `InputError`. The segmenter is used only when `fit` is outline. With `in_scene_view`, a single
    object is found on the query's scene view by the learned ranker, as `foveated` does.
    """
    if wants_whole_frame(query, settings):
        return Grounding()
    if not (referents := query.referents):
        return Grounding(tuple(GroundedObject("", Source.HEATMAP, r, r) for r in query.regions))
    locate = _locate_on_view if in_scene_view and count_things(query) == 1 else _locate
    return Grounding(tuple(locate(referent, query, settings) for referent in referents))


def count_things(query: Query) -> int:
    """How many of the query's referents are objects, and not places."""
    return sum(not is_place_word(each.word, query.utterance.text) for each in query.referents)


def scene_view_of(query: Query) -> SceneView | None:
    """The query's scene view or, if it was built without one, a view of its primary keyframe."""
    if query.scene_view or not query.referents:
        return query.scene_view
    return view_around(query.keyframe.frame, query.keyframe.camera, query.referents[0].points[0])


def prepare_view(view: SceneView, settings: MethodSettings, cancelled: CancelCheck) -> None:
    """Compute a view's embedding, so that grounding on it is quick."""
    from gaze_vlm.grounding.view_embedding import embed_view

    embed_view(view.frame, view.box, settings.segmenter, cancelled)


def wants_whole_frame(query: Query, settings: MethodSettings) -> bool:
    """Whether the question, or the one that it follows up, is about the scene and ignores gaze."""
    question = query.parent_question if query.parent_id else query.utterance.text
    return settings.scene_questions == "whole_frame" and is_about_the_scene(question)


def prepare_grounding(
    settings: MethodSettings, model: ModelSettings, warm: bool = False, in_scene_view: bool = False
) -> None:
    """Load the networks that `ground` will use, and put the segmenter on the model's device.

    Without this call, the first `ground` loads them on the CPU. `warm` also runs them once.
    """
    if settings.fit != "outline":
        return
    from gaze_vlm.grounding.proposals import propose
    from gaze_vlm.grounding.recognizer import load_recognizer
    from gaze_vlm.grounding.segmenter import load_segmenter, propose_masks
    from gaze_vlm.grounding.view_embedding import VIEW_SEGMENTER_PX, embed_pixels
    from gaze_vlm.models.hardware import choose_device, choose_dtype

    placement, blank = (choose_device(model), choose_dtype(model)), np.zeros((8, 8, 3), np.uint8)
    segmenter = load_segmenter(settings.segmenter, settings.segmenter_px).to(*placement)
    if in_scene_view:
        view_segmenter = load_segmenter(settings.segmenter, VIEW_SEGMENTER_PX)
        if placement[0] != "cpu":  # On a CPU, the int8 encoder feeds a float32 decoder.
            view_segmenter.to(*placement)
        load_recognizer()
    if warm and in_scene_view:
        propose(embed_pixels(blank, settings.segmenter), [Referent("", ((0, 0),), (1,), 1)])
    elif warm:
        propose_masks(segmenter, blank, [np.zeros((1, 2))])


def _locate_on_view(referent: Referent, query: Query, settings: MethodSettings) -> GroundedObject:
    text, view = query.utterance.text, scene_view_of(query)
    is_point = asks_to_read(text) or is_place_word(referent.word, text)
    if is_point or settings.fit != "outline" or not view:
        return _locate(referent, query, settings)
    from gaze_vlm.grounding.naming import part_or_whole  # Imports torch.
    from gaze_vlm.grounding.view_masks import locate_in_view

    if not (found := locate_in_view(referent, view, query.keyframe, settings)):
        return _locate(referent, query, settings)
    if asks_for_a_name(text):
        return part_or_whole(found, query.keyframe.frame, settings.segmenter)
    return found


def _locate(referent: Referent, query: Query, settings: MethodSettings) -> GroundedObject:
    keyframe, text = query.keyframe, query.utterance.text
    if is_place_word(referent.word, text):
        found = replace(regions.from_gaze_point(referent, keyframe, settings), source=Source.PLACE)
    elif asks_to_read(text):
        # Print is small, and a crop of the whole object that carries it would shrink it further.
        found = regions.from_gaze_point(referent, keyframe, settings)
    else:
        found = _outline(referent, keyframe, settings)
    return replace(found, confidence=min(referent.share, 1.0))


def _outline(referent: Referent, keyframe: Keyframe, settings: MethodSettings) -> GroundedObject:
    if settings.fit == "outline":
        mask = find_mask(
            keyframe.frame, keyframe.camera, referent, settings.segmenter, settings.segmenter_px
        )
        if mask is not None:
            return regions.from_mask(referent.word, mask, keyframe, settings)
    return regions.from_gaze_spread(referent, keyframe, settings)
