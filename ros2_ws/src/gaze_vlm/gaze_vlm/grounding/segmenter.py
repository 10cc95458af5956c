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
from gaze_vlm.models.pretrained import silence_transformers

ImageEmbeddings = list[torch.Tensor]
"""The image encoder's feature maps, finest first, each as images × channels × rows × columns."""

_IMAGENET_MEAN, _IMAGENET_STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


@cache
def load_segmenter(source: str, side_px: int) -> Any:
    """Load SAM 2 for square inputs of `side_px`, rounded down to a multiple of 32.

    SAM 2 was trained at 1024 px. At 224 px it is much faster, and its attention windows need no
    padding. A model of another architecture raises `InputError`.
    """
    silence_transformers()
    folder, side_px = model_folder(source), side_px // 32 * 32
    raw_config, _ = transformers.Sam2Config.get_config_dict(folder)
    if not str(raw_config.get("model_type")).startswith("sam2"):
        raise InputError(f"segmenter is '{source}', which is not a SAM 2 model.")
    config = transformers.Sam2Config.from_pretrained(folder)
    config.vision_config.backbone_feature_sizes = [[side_px // step] * 2 for step in (4, 8, 16)]
    config.vision_config.backbone_config.image_size = [side_px, side_px]
    config.prompt_encoder_config.image_size = side_px
    return transformers.Sam2Model.from_pretrained(folder, config=config).eval()


def segmenter_input(segmenter: Any, pixels: Pixels) -> torch.Tensor:
    """An image as the segmenter's encoder takes it: 1 × channels × rows × columns."""
    side_px = segmenter.config.prompt_encoder_config.image_size
    resized = images.resize(pixels, side_px, side_px)
    scaled = torch.tensor(resized[None]).to(segmenter.device, torch.float64) / 255
    normalized = (scaled - scaled.new_tensor(_IMAGENET_MEAN)) / scaled.new_tensor(_IMAGENET_STD)
    return normalized.to(segmenter.dtype).permute(0, 3, 1, 2)


@torch.inference_mode()
def decode_masks(
    segmenter: Any, embeddings: ImageEmbeddings, prompts: NDArray[np.float64]
) -> tuple[torch.Tensor, torch.Tensor]:
    """Propose three masks for each prompt, which is a few points on one object.

    `prompts` is images × prompts × points × (x, y), as fractions of the image. Returns
    low-resolution logits (images × proposals × rows × columns, above 0 inside the mask) and each
    proposal's predicted IoU.
    """
    side_px = segmenter.config.prompt_encoder_config.image_size
    points = torch.from_numpy(prompts * side_px).to(segmenter.device, segmenter.dtype)
    labels = torch.ones(points.shape[:3], dtype=torch.long, device=segmenter.device)
    output = segmenter(image_embeddings=embeddings, input_points=points, input_labels=labels)
    return output.pred_masks.flatten(1, 2).float(), output.iou_scores.flatten(1).float()


@torch.inference_mode()
def propose_masks(
    segmenter: Any, pixels: Pixels, prompts: Sequence[NDArray[np.float64]]
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """`decode_masks` for one image, whose prompts may have different numbers of points."""
    embeddings = segmenter.get_image_embeddings(segmenter_input(segmenter, pixels))
    batches = (np.array([list(batch)]) for _, batch in groupby(prompts, len))
    logits, confidences = zip(
        *(decode_masks(segmenter, embeddings, b) for b in batches), strict=True
    )
    return torch.cat(logits, 1)[0].cpu().numpy(), torch.cat(confidences, 1)[0].cpu().numpy()
