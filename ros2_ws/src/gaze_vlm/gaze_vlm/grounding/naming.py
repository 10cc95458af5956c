"""Suggesting names for an object, from its crop of the full-size frame and its scene view."""

import torch

from gaze_core.heatmap import expand_box
from gaze_core.records import Frame
from gaze_vlm.grounding.objects import SURE_PROBABILITY, GroundedObject
from gaze_vlm.grounding.recognizer import load_recognizer
from gaze_vlm.grounding.view_embedding import embed_view, recognizer_patches

_MAX_NAMES = 20


@torch.inference_mode()
def likely_names(target: GroundedObject, frame: Frame, segmenter: str) -> dict[str, float]:
    """Names from the recognizer's vocabulary with their probabilities, the most likely first.

    `frame` is the primary keyframe's. An object that was not found on a scene view gets none.
    """
    if target.mask is None or target.view is None:
        return {}
    recognizer, (x0, y0, x1, y1) = load_recognizer(), target.region
    view_patches = embed_view(target.view.frame, target.view.box, segmenter).patches
    side_px = max(x1 - x0, y1 - y0)
    crop = expand_box(target.box, (side_px, side_px), (frame.width_px, frame.height_px))
    crop_mask = torch.tensor(target.mask[crop.y0 : crop.y1, crop.x0 : crop.x1])
    in_crop = recognizer.embed(recognizer_patches(frame, crop), crop_mask[None])
    in_view = recognizer.embed(view_patches, torch.tensor(target.view_mask)[None] / 255)
    # The crop shows the object in detail, and the view shows what is around it.
    logits = recognizer.name_logits((in_crop + in_view) / 2)[0]
    probabilities, indices = logits.softmax(0).topk(_MAX_NAMES)
    names = (recognizer.names[index] for index in indices)
    return dict(zip(names, probabilities.tolist(), strict=True))


def part_or_whole(target: GroundedObject, frame: Frame, segmenter: str) -> GroundedObject:
    """The object, or the whole around it if the object is not recognised and the whole is clearer.

    Gaze that rests on a picture on a phone's screen looks just like gaze on a small object.
    """

    def certainty(candidate: GroundedObject) -> float:
        return max(likely_names(candidate, frame, segmenter).values())

    if target.whole is None or certainty(target) > SURE_PROBABILITY:
        return target
    return max(target, target.whole, key=certainty)
