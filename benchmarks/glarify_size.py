"""Counts the parameters that GLARIFY adds to Qwen2.5-Omni-3B. No weights are needed."""

import torch
import transformers

from benchmarks.qwen_sizes import qwen_config
from gaze_vlm.models.projection import HeatmapProjection

TOKEN_PX = 28


def thinker_config() -> transformers.PreTrainedConfig:
    """Omni-3B's thinker: Qwen2.5-VL-3B's sizes, untied embeddings, and an audio encoder."""
    sizes = qwen_config("3B")
    text, vision = sizes.text_config.to_dict(), sizes.vision_config.to_dict()
    for part in (text, vision):
        del part["model_type"]
    return transformers.Qwen2_5OmniThinkerConfig(
        text_config=text | {"tie_word_embeddings": False},
        vision_config=vision,
        audio_config={"output_dim": text["hidden_size"]},
    )


def count_parameters() -> tuple[int, int]:
    """Return the number of parameters in the heatmap projection, and in the thinker."""
    config = thinker_config()
    with torch.device("meta"):
        thinker = transformers.Qwen2_5OmniThinkerForConditionalGeneration(config)
        projection = HeatmapProjection(TOKEN_PX, config.text_config.hidden_size)
    added, base = (sum(p.numel() for p in part.parameters()) for part in (projection, thinker))
    return added, base


if __name__ == "__main__":
    added, base = count_parameters()
    print(f"{added:,} parameters on {base:,}: {added / base:.4%} (published: 0.0341%)")
