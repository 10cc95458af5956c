"""Finding the object under a referent's fixations on a scene view."""

from dataclasses import replace
from functools import lru_cache

import cv2
import numpy as np
import torch

from gaze_core.homography import Homography, apply_homography
from gaze_core.records import Box, Frame, Keyframe, Referent, SceneView
from gaze_core.scene_view import keyframe_to_view
from gaze_vlm.grounding import regions
from gaze_vlm.grounding.objects import GroundedObject, Mask, SoftMask
from gaze_vlm.grounding.proposals import GRID_CELLS, propose
from gaze_vlm.grounding.ranker import load_ranker, merge_masks
from gaze_vlm.grounding.view_embedding import embed_view
from gaze_vlm.settings import MethodSettings

_MIN_VOTE = 0.35
_MIN_WHOLE_COVER, _MIN_WHOLE_GROWTH, _MIN_WHOLE_PROBABILITY = 0.8, 2.0, 0.1
"""A whole covers this share of its part, is this many times as large, and is this likely."""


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

    def on_keyframe(soft: SoftMask | None) -> GroundedObject | None:
        if soft is None or not (mask := _on_keyframe(soft, to_view, frame)).any():
            return None
        found = regions.from_mask(referent.word, mask, keyframe, settings)
        return replace(found, view=view, view_mask=soft)

    found, whole = map(on_keyframe, _soft_masks(view.frame, view.box, moved, settings.segmenter))
    return found and replace(found, whole=whole)


@lru_cache(8)
@torch.inference_mode()
def _soft_masks(
    frame: Frame, box: Box, referent: Referent, segmenter: str
) -> tuple[SoftMask, SoftMask | None]:
    """The mask of the likeliest object, and that of the whole around it if one is plausible."""
    proposals = propose(embed_view(frame, box, segmenter), [referent])
    masks, weights = proposals.masks[0], load_ranker(proposals.masks.device)(proposals.features)[0]
    votes = merge_masks(masks, weights)
    found, each = votes >= _MIN_VOTE, masks > 0.5
    covers = (each & found).sum((1, 2)) >= _MIN_WHOLE_COVER * found.sum()
    whole_weights = weights * (covers & (each.sum((1, 2)) >= _MIN_WHOLE_GROWTH * found.sum()))
    has_whole = whole_weights.sum() > _MIN_WHOLE_PROBABILITY
    return _as_bytes(votes), _as_bytes(merge_masks(masks, whole_weights)) if has_whole else None


def _as_bytes(votes: torch.Tensor) -> SoftMask:
    mask: SoftMask = (255 * votes).round().byte().cpu().numpy()
    mask.flags.writeable = False  # The cache hands the same array to every caller.
    return mask


def _on_keyframe(soft: SoftMask, to_view: Homography, frame: Frame) -> Mask:
    to_cells = np.array([[GRID_CELLS, 0, -0.5], [0, GRID_CELLS, -0.5], [0, 0, 1]]) @ to_view
    size_px, flags = (frame.width_px, frame.height_px), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    mask = (cv2.warpPerspective(soft, to_cells, size_px, flags=flags) >= 255 * _MIN_VOTE).view(
        np.uint8
    )
    mask.flags.writeable = False
    return mask
