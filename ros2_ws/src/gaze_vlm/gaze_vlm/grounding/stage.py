"""The grounding stage: chooses how to locate each referent of a query."""

from dataclasses import replace

import numpy as np

from gaze_core.nlu import parse, pointing_words
from gaze_core.records import Keyframe, Query, Referent, SceneView
from gaze_core.scene_view import shows_point, view_around
from gaze_vlm.cancellation import CancelCheck
from gaze_vlm.grounding import regions
from gaze_vlm.grounding.masks import find_mask
from gaze_vlm.grounding.objects import GroundedObject, Grounding, Hints, Source
from gaze_vlm.settings import MethodSettings, ModelSettings


def ground(
    query: Query, settings: MethodSettings, in_scene_view: bool = False, hints: Hints | None = None
) -> Grounding:
    """Locate the objects that a query points at, on its primary keyframe.

    The query must be answerable (see `gaze_core.outcomes.unanswerable`). The result is empty
    without gaze, and for a question about the whole scene. A frame that cannot be decoded raises
    `InputError`. The segmenter is used only when `fit` is outline. With `in_scene_view`, objects
    are chosen on scene views by the learned ranker, the words and the `hints`, as `foveated` does.
    """
    if wants_whole_frame(query, settings):
        return Grounding()
    if not (referents := query.referents):
        return Grounding(tuple(GroundedObject("", Source.HEATMAP, r, r) for r in query.regions))
    if not (in_scene_view and settings.fit == "outline"):
        return Grounding(tuple(_locate(referent, query, settings) for referent in referents))
    pairs = zip(referents, _hints_for_each(query, hints or Hints()), strict=True)
    return Grounding(tuple(_locate_on_view(r, query, settings, each) for r, each in pairs))


def count_things(query: Query) -> int:
    """How many of the query's referents are objects, and not places."""
    return sum(not parse(query.utterance.text).is_place(each.word) for each in query.referents)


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
    return settings.scene_questions == "whole_frame" and parse(question).is_about_scene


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
    side_px = VIEW_SEGMENTER_PX if in_scene_view else settings.segmenter_px
    segmenter = load_segmenter(settings.segmenter, side_px)
    if in_scene_view:
        load_recognizer()
    if not (in_scene_view and placement[0] == "cpu"):  # An int8 encoder feeds a float32 decoder.
        segmenter.to(*placement)
    if warm and in_scene_view:
        propose(embed_pixels(blank, settings.segmenter), [Referent("", ((0, 0),), (1,), 1)])
    elif warm:
        propose_masks(segmenter, blank, [np.zeros((1, 2))])


def _hints_for_each(query: Query, hints: Hints) -> list[Hints]:
    """The first referent gets the conversation's hints, and each gets its own words."""
    words, descriptions = pointing_words(query.utterance), []
    for referent in query.referents:
        # A word that no fixation was near has no referent, and "these two" has two.
        index = next((i for i, word in enumerate(words) if word.text == referent.word), None)
        descriptions.append(None if index is None else words.pop(index).description)
    first = (
        parse(query.utterance.text).description if hints.description is None else hints.description
    )
    return [replace(hints, description=first), *map(Hints, descriptions[1:])]


def _locate_on_view(
    referent: Referent, query: Query, settings: MethodSettings, hints: Hints
) -> GroundedObject:
    intent, keyframe = parse(query.utterance.text), query.keyframe
    if intent.asks_to_read or intent.is_place(referent.word):
        return _locate(referent, query, settings)
    from gaze_vlm.grounding.naming import part_or_whole  # Imports torch.
    from gaze_vlm.grounding.view_masks import locate_in_view

    own_view = view_around(keyframe.frame, keyframe.camera, referent.points[0])
    for view in filter(None, (query.scene_view, own_view)):
        if shows_point(view, referent.points[0], keyframe.frame) and (
            found := locate_in_view(referent, view, query, settings, hints)
        ):
            if intent.asks_for_name and not hints.rejected:
                return part_or_whole(found, keyframe.frame, settings.segmenter)
            return found
    return _locate(referent, query, replace(settings, fit="gaze"))


def _locate(referent: Referent, query: Query, settings: MethodSettings) -> GroundedObject:
    keyframe, intent = query.keyframe, parse(query.utterance.text)
    if intent.is_place(referent.word):
        found = replace(regions.from_gaze_point(referent, keyframe, settings), source=Source.PLACE)
    elif intent.asks_to_read:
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
