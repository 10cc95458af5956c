"""The outline of the thing under some points, from SAM 2.1's smallest model on the CPU."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from gaze_core import images
from gaze_core.errors import InputError
from gaze_core.hub import model_folder
from gaze_core.records import Pixels

_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


@cache
def load_segmenter(source: str, side_px: int) -> Any:
    """It was trained at 1024 px. A quarter of that side still outlines well, at a 16th the cost."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    folder, side_px = model_folder(source), side_px // 128 * 128
    described, _ = transformers.Sam2Config.get_config_dict(folder)
    if not str(described.get("model_type")).startswith("sam2"):
        raise InputError(f"segmenter is '{source}', which is not a SAM 2 model.")
    config = transformers.Sam2Config.from_pretrained(folder)
    config.vision_config.backbone_feature_sizes = [[side_px // step] * 2 for step in (4, 8, 16)]
    config.vision_config.backbone_config.image_size = [side_px, side_px]
    config.prompt_encoder_config.image_size = side_px
    return transformers.Sam2Model.from_pretrained(folder, config=config).eval()


@torch.inference_mode()
def outline_logits(
    network: Any, pixels: Pixels, points: Sequence[tuple[float, float]]
) -> NDArray[np.float32]:
    """A coarse grid over `pixels`, above 0 on the thing. `points` are fractions of the image."""
    side_px = network.config.prompt_encoder_config.image_size
    scaled = (images.resize(pixels, side_px, side_px) / 255 - _MEAN) / _DEVIATION
    found = network(
        pixel_values=torch.from_numpy(scaled).float().permute(2, 0, 1)[None],
        input_points=torch.tensor(points, dtype=torch.float32)[None, None] * side_px,
        input_labels=torch.ones(1, 1, len(points), dtype=torch.long),
        multimask_output=True,
    )
    return np.asarray(found.pred_masks[0, 0, found.iou_scores.argmax()].numpy())
