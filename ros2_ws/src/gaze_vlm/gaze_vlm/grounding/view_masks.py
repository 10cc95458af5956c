"""Finding the object under a referent's fixations on a scene view."""

from dataclasses import replace
from functools import lru_cache

import cv2
import numpy as np
import torch

from gaze_core.homography import Homography, apply_homography
from gaze_core.records import Box, Frame, Keyframe, Referent, RunnerUp, SceneView
from gaze_core.scene_view import keyframe_to_view
from gaze_vlm.grounding import regions
from gaze_vlm.grounding.candidates import MIN_VOTE, Candidate, Candidates, group_proposals
from gaze_vlm.grounding.objects import GroundedObject, Mask, SoftMask
from gaze_vlm.grounding.proposals import GRID_CELLS, propose
from gaze_vlm.grounding.ranker import load_ranker, mask_iou
from gaze_vlm.grounding.view_embedding import embed_view
from gaze_vlm.settings import MethodSettings

_DUPLICATE_IOU = 0.7


def locate_in_view(
    referent: Referent, view: SceneView, keyframe: Keyframe, settings: MethodSettings
) -> GroundedObject | None:
    """The object under the fixations, or None if none of them is on the view."""
    frame, to_view = keyframe.frame, keyframe_to_view(view)
    points = apply_homography(
        np.array(referent.points) * (frame.width_px, frame.height_px), to_view
    )
    inside = ((points >= 0) & (points <= 1)).all(1)
    if not inside.any():
        return None
    moved = replace(
        referent,
        points=tuple((x, y) for x, y in points[inside].tolist()),
        weights=tuple(np.array(referent.weights)[inside].tolist()),
    )

    candidates = _candidates(view.frame, view.box, moved, settings.segmenter)

    def on_keyframe(chosen: Candidate | None) -> GroundedObject | None:
        if not chosen or not (mask := _on_keyframe(chosen.mask, to_view, frame)).any():
            return None
        found = regions.from_mask(referent.word, mask, keyframe, settings)
        rivals = (each for each in (candidates.first, *candidates.others) if _differ(each, chosen))
        runners_up = (
            RunnerUp(_box_on_keyframe(each.mask, to_view, frame), each.confidence)
            for each in sorted(rivals, key=lambda each: -each.confidence)
        )
        return replace(
            found,
            view=view,
            view_mask=chosen.mask,
            confidence=chosen.confidence,
            runners_up=tuple(runners_up),
        )

    found = on_keyframe(candidates.first)
    return found and replace(found, whole=on_keyframe(candidates.whole))


@lru_cache(8)
@torch.inference_mode()
def _candidates(frame: Frame, box: Box, referent: Referent, segmenter: str) -> Candidates:
    proposals = propose(embed_view(frame, box, segmenter), [referent])
    probabilities = load_ranker(proposals.masks.device)(proposals.features)
    return group_proposals(proposals.masks[0], probabilities[0])


def _differ(one: Candidate, other: Candidate) -> bool:
    first, second = (torch.from_numpy(each.mask >= 255 * MIN_VOTE) for each in (one, other))
    return bool(mask_iou(first, second) < _DUPLICATE_IOU)


def _box_on_keyframe(soft: SoftMask, to_view: Homography, frame: Frame) -> Box:
    x, y, width, height = cv2.boundingRect((soft >= 255 * MIN_VOTE).view(np.uint8))
    corners = np.array([(0, 0), (width, 0), (0, height), (width, height)]) + np.array([x, y])
    corners_px = apply_homography(corners / GRID_CELLS, np.linalg.inv(to_view).astype(float))
    corners_px = corners_px.clip(0, (frame.width_px, frame.height_px)).round().astype(int)
    return Box(*corners_px.min(0).tolist(), *corners_px.max(0).tolist())


def _on_keyframe(soft: SoftMask, to_view: Homography, frame: Frame) -> Mask:
    to_cells = np.array([[GRID_CELLS, 0, -0.5], [0, GRID_CELLS, -0.5], [0, 0, 1]]) @ to_view
    size_px, flags = (frame.width_px, frame.height_px), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    mask = (cv2.warpPerspective(soft, to_cells, size_px, flags=flags) >= 255 * MIN_VOTE).view(
        np.uint8
    )
    mask.flags.writeable = False
    return mask
