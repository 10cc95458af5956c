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
from gaze_vlm.grounding.ranker import load_ranker
from gaze_vlm.grounding.view_embedding import embed_view
from gaze_vlm.settings import MethodSettings

_MIN_VOTE = 0.35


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
    soft = _soft_mask(view.frame, view.box, moved, settings.segmenter)
    if not (mask := _on_keyframe(soft, to_view, frame)).any():
        return None
    found = regions.from_mask(referent.word, mask, keyframe, settings)
    return replace(found, view=view, view_mask=soft)


@lru_cache(8)
@torch.inference_mode()
def _soft_mask(frame: Frame, box: Box, referent: Referent, segmenter: str) -> SoftMask:
    proposals = propose(embed_view(frame, box, segmenter), [referent])
    votes = load_ranker(proposals.masks.device).vote(proposals)[0]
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
