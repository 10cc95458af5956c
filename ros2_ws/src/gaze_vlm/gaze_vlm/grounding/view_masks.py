"""Finding the object that a referent's fixations and words point at, on a scene view."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
import torch

from gaze_core.homography import Homography, apply_homography
from gaze_core.nlu import Description
from gaze_core.records import Frame, Query, Referent, SceneView
from gaze_core.scene_view import keyframe_to_view
from gaze_vlm.grounding import regions
from gaze_vlm.grounding.candidates import MIN_VOTE, Candidate, group_proposals
from gaze_vlm.grounding.objects import GroundedObject, Hints, Mask, SoftMask
from gaze_vlm.grounding.proposals import GRID_CELLS
from gaze_vlm.grounding.ranker import merge_masks
from gaze_vlm.grounding.short_list import other_places, short_list
from gaze_vlm.grounding.word_evidence import narrows_the_choice, weigh_by_words
from gaze_vlm.settings import MethodSettings


@torch.inference_mode()
def locate_in_view(
    referent: Referent, view: SceneView, query: Query, settings: MethodSettings, hints: Hints
) -> GroundedObject | None:
    """The likeliest object, or None if no fixation is on the view or its mask is empty."""
    frame, to_view = query.keyframe.frame, keyframe_to_view(view)
    if not (main := pool_on_view([referent], to_view, frame)):
        return None
    proposals = short_list(view, [main], settings.segmenter)
    masks, probabilities = proposals.masks, proposals.probabilities
    description = hints.description or Description()
    if hints.rejected or narrows_the_choice(description):
        rejected = [masks.new_tensor(_on_view(mask, to_view)) for mask in hints.rejected]
        taken = torch.stack(rejected or [merge_masks(masks, probabilities)]).amax(0)
        gaze = pool_on_view([referent, *hints.earlier_gaze, *_all_gaze(query)], to_view, frame)
        places = other_places(gaze, taken) if gaze else []
        proposals = short_list(view, [main, *places], settings.segmenter)
        masks, probabilities = proposals.masks, weigh_by_words(proposals, description, rejected)

    def on_keyframe(chosen: Candidate | None) -> GroundedObject | None:
        if not chosen or not (mask := mask_on_keyframe(chosen.mask, to_view, frame)).any():
            return None
        found = regions.from_mask(referent.word, mask, query.keyframe, settings)
        return replace(found, view=view, view_mask=chosen.mask, confidence=chosen.confidence)

    first, whole, others = group_proposals(masks, probabilities)
    if not (found := on_keyframe(first)):
        return None
    runners_up = tuple(filter(None, map(on_keyframe, others)))
    return replace(found, whole=on_keyframe(whole), runners_up=runners_up)


def _all_gaze(query: Query) -> list[Referent]:
    """The query's fixations as one referent, unless they belong to several words."""
    if len(query.referents) > 1 or not query.fixations:
        return []
    points = tuple((fixation.x, fixation.y) for fixation in query.fixations)
    durations = tuple(fixation.end_ns - fixation.start_ns + 1.0 for fixation in query.fixations)
    return [Referent("", points, durations, 1)]


def pool_on_view(
    referents: Sequence[Referent], to_view: Homography, frame: Frame
) -> Referent | None:
    """The referents' fixations that are on the view, as one. Each referent has the same weight."""
    points_px = np.vstack([each.points for each in referents]) * (frame.width_px, frame.height_px)
    weights = np.concatenate([np.array(each.weights) / sum(each.weights) for each in referents])
    points = apply_homography(points_px, to_view)
    if not (inside := ((points >= 0) & (points <= 1)).all(1)).any():
        return None
    on_view = tuple((x, y) for x, y in points[inside].tolist())
    return Referent("", on_view, tuple(weights[inside].tolist()), referents[0].share)


def _to_cells(to_view: Homography, cells: int) -> Homography:
    return np.asarray(np.array([[cells, 0, -0.5], [0, cells, -0.5], [0, 0, 1]]) @ to_view)


def _on_view(mask: Mask, to_view: Homography) -> Mask:
    cells = cv2.warpPerspective(mask, _to_cells(to_view, GRID_CELLS), (GRID_CELLS, GRID_CELLS))
    return np.asarray(cells, np.uint8)


def mask_on_keyframe(soft: SoftMask, to_view: Homography, frame: Frame) -> Mask:
    size_px, flags = (frame.width_px, frame.height_px), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    votes = cv2.warpPerspective(soft, _to_cells(to_view, GRID_CELLS), size_px, flags=flags)
    mask = (votes >= 255 * MIN_VOTE).view(np.uint8)
    mask.flags.writeable = False
    return mask
