"""Mask proposals for point prompts, from a SAM 2 model."""

from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from gaze_core import images
from gaze_core.errors import InputError
from gaze_core.inference.hub import model_folder
from gaze_core.records import Pixels

_IMAGENET_MEAN, _IMAGENET_STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


@cache
def load_segmenter(source: str, side_px: int) -> Any:
    """Load SAM 2 for square inputs of `side_px`, rounded down to a multiple of 32.

    SAM 2 was trained at 1024 px. At 224 px it is much faster, and its attention windows need no
    padding. A model of another architecture raises `InputError`.
    """
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    folder, side_px = model_folder(source), side_px // 32 * 32
    raw_config, _ = transformers.Sam2Config.get_config_dict(folder)
    if not str(raw_config.get("model_type")).startswith("sam2"):
        raise InputError(f"segmenter is '{source}', which is not a SAM 2 model.")
    config = transformers.Sam2Config.from_pretrained(folder)
    config.vision_config.backbone_feature_sizes = [[side_px // step] * 2 for step in (4, 8, 16)]
    config.vision_config.backbone_config.image_size = [side_px, side_px]
    config.prompt_encoder_config.image_size = side_px
    return transformers.Sam2Model.from_pretrained(folder, config=config).eval()


@torch.inference_mode()
def propose_masks(
    segmenter: Any, pixels: Pixels, prompts: Sequence[NDArray[np.float64]]
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Propose three masks for each prompt.

    A prompt is points × (x, y) on one object, as fractions of the image. Returns low-resolution
    logits (proposals × rows × columns, above 0 inside the mask) and each proposal's predicted IoU.
    """
    side_px = segmenter.config.prompt_encoder_config.image_size
    normalized = (images.resize(pixels, side_px, side_px) / 255 - _IMAGENET_MEAN) / _IMAGENET_STD
    image = torch.from_numpy(normalized).to(segmenter.device, segmenter.dtype)
    embeddings = segmenter.get_image_embeddings(image.permute(2, 0, 1)[None])
    logits, confidences = [], []
    for _, batch in groupby(prompts, len):  # A batch's prompts must have equally many points.
        points = torch.from_numpy(np.array([list(batch)]) * side_px).to(image)
        labels = torch.ones(points.shape[:3], dtype=torch.long, device=segmenter.device)
        output = segmenter(image_embeddings=embeddings, input_points=points, input_labels=labels)
        logits.append(output.pred_masks[0].flatten(0, 1))
        confidences.append(output.iou_scores.flatten())
    return torch.cat(logits).float().cpu().numpy(), torch.cat(confidences).float().cpu().numpy()
