"""Suggesting names for an object, from its scene view and, if need be, a closer crop."""

from dataclasses import replace

import torch

from gaze_core.heatmap import box_iou, expand_box
from gaze_core.records import Frame
from gaze_vlm.grounding.objects import SURE_PROBABILITY, GroundedObject
from gaze_vlm.grounding.recognizer import load_recognizer
from gaze_vlm.grounding.view_embedding import embed_view, recognizer_patches

_SKIP_CROP_PROBABILITY = 0.8
"""If the view alone makes one name this likely, a crop would only cost time."""
_MAX_NAMES = 20
_SAME_BOX_IOU = 0.7


@torch.inference_mode()
def likely_names(target: GroundedObject, frame: Frame, segmenter: str) -> dict[str, float]:
    """Names from the recognizer's vocabulary with their probabilities, the most likely first.

    `frame` is the primary keyframe's. An object that was not found on a scene view gets none.
    """
    if target.mask is None or target.view is None:
        return {}
    recognizer = load_recognizer()
    view_patches = embed_view(target.view.frame, target.view.box, segmenter).patches
    logits = _name_logits(view_patches, torch.tensor(target.view_mask) / 255)
    if logits.softmax(0).max() < _SKIP_CROP_PROBABILITY:
        x0, y0, x1, y1 = target.region
        side_px = max(x1 - x0, y1 - y0)
        crop = expand_box(target.box, (side_px, side_px), (frame.width_px, frame.height_px))
        crop_mask = torch.tensor(target.mask[crop.y0 : crop.y1, crop.x0 : crop.x1])
        # The crop shows the object in detail, and the view shows what is around it.
        logits = (logits + _name_logits(recognizer_patches(frame, crop), crop_mask)) / 2
    probabilities, indices = logits.softmax(0).topk(_MAX_NAMES)
    names = (recognizer.names[index] for index in indices)
    return dict(zip(names, probabilities.tolist(), strict=True))


def _name_logits(patches: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    recognizer = load_recognizer()
    return recognizer.name_logits(recognizer.embed(patches, mask[None]))[0]


def part_or_whole(target: GroundedObject, frame: Frame, segmenter: str) -> GroundedObject:
    """The object or, if that is not recognised, the whole around it if that is more plausible.

    Gaze that rests on a picture on a phone's screen looks just like gaze on a small object.
    """

    def certainty(candidate: GroundedObject) -> float:
        return max(likely_names(candidate, frame, segmenter).values())

    if target.whole is None or certainty(target) > SURE_PROBABILITY:
        return target
    odds = target.whole.confidence / target.confidence
    if odds < 1 and odds * certainty(target.whole) <= certainty(target):
        return target
    others = (
        each for each in target.runners_up if box_iou(each.box, target.whole.box) < _SAME_BOX_IOU
    )
    rivals = sorted((replace(target, runners_up=()), *others), key=lambda each: -each.confidence)
    return replace(target.whole, runners_up=tuple(rivals))
