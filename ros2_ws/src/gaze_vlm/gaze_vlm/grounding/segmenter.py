"""Outlines of the things under some points, from SAM 2.1's smallest model."""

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

_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


@cache
def load_segmenter(source: str, side_px: int) -> Any:
    """It was trained at 1024 px. At 224 its attention windows need no padding, and it is quick."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    folder, side_px = model_folder(source), side_px // 32 * 32
    described, _ = transformers.Sam2Config.get_config_dict(folder)
    if not str(described.get("model_type")).startswith("sam2"):
        raise InputError(f"segmenter is '{source}', which is not a SAM 2 model.")
    config = transformers.Sam2Config.from_pretrained(folder)
    config.vision_config.backbone_feature_sizes = [[side_px // step] * 2 for step in (4, 8, 16)]
    config.vision_config.backbone_config.image_size = [side_px, side_px]
    config.prompt_encoder_config.image_size = side_px
    return transformers.Sam2Model.from_pretrained(folder, config=config).eval()


@torch.inference_mode()
def propose(
    network: Any, pixels: Pixels, prompts: Sequence[NDArray[np.float64]]
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Three outlines for each prompt, as coarse grids above 0 inside; and the confidence in each.

    A prompt is points on one thing, as fractions of the image.
    """
    side_px = network.config.prompt_encoder_config.image_size
    scaled = (images.resize(pixels, side_px, side_px) / 255 - _MEAN) / _DEVIATION
    given = torch.from_numpy(scaled).to(network.device, network.dtype)
    encoded = network.get_image_embeddings(given.permute(2, 0, 1)[None])
    logits, confidences = [], []
    for _, alike in groupby(prompts, len):
        points = torch.from_numpy(np.array([list(alike)]) * side_px).to(given)
        labels = torch.ones(points.shape[:3], dtype=torch.long, device=network.device)
        found = network(image_embeddings=encoded, input_points=points, input_labels=labels)
        logits.append(found.pred_masks[0].flatten(0, 1))
        confidences.append(found.iou_scores.flatten())
    return torch.cat(logits).float().cpu().numpy(), torch.cat(confidences).float().cpu().numpy()
