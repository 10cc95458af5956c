"""Looks for what words describe away from the gaze, by the recognizer's features of the frame."""

import cv2
import numpy as np
import torch

from gaze_core.records import Box, Frame
from gaze_vlm.cancellation import CancelCheck
from gaze_vlm.grounding.networks import Networks
from gaze_vlm.grounding.objects import Mask


def likeliest_point(
    networks: Networks, frame: Frame, caption: str, taken: list[Mask], cancelled: CancelCheck
) -> tuple[float, float]:
    """Where the caption fits best off the masks `taken`, in fractions of the frame."""
    patches = networks.patches(frame, Box(0, 0, frame.width_px, frame.height_px), cancelled)
    logits = networks.recognizer.phrase_logits(networks.recognizer.embed_densely(patches), caption)
    side = len(logits)
    for mask in taken:
        cover = cv2.resize(mask.astype(np.float32), (side, side), interpolation=cv2.INTER_AREA)
        logits = logits.masked_fill(torch.from_numpy(cover) > 0.5, -torch.inf)
    row, column = divmod(int(logits.argmax()), side)
    return (column + 0.5) / side, (row + 0.5) / side
