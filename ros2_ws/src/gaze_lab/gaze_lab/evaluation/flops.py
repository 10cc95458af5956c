"""Counting the FLOPs up to the first token, on a weightless copy of the model.

The count covers every matrix product, convolution and attention in the vision encoder and in the
language model's prefill, and the output layer for one token. A multiply-add is 2 FLOPs. Attention
is counted in full, as if it were not causal.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import torch
import transformers
from torch.utils.flop_counter import FlopCounterMode


class FlopCounter:
    """Counts FLOPs for a transformers configuration, on torch's meta device."""

    def __init__(self, config: Any) -> None:
        with torch.device("meta"):
            self._network = transformers.AutoModelForImageTextToText.from_config(
                config, attn_implementation="eager"
            )
        if visual := getattr(self._network.model, "visual", None):
            # Qwen computes its positions on the CPU, so they must be moved to the meta device.
            visual.rotary_emb.register_forward_pre_hook(
                lambda _, inputs: tuple(tensor.to("meta") for tensor in inputs)
            )
        self._vision, self._language = cache(self._count_vision), cache(self._count_language)

    def to_first_token(self, view_shapes: Sequence[Sequence[int]], total_tokens: int) -> int:
        """Count a prompt of `total_tokens`. Each shape begins with a view's height and width."""
        vision_flops = sum(self._vision(*shape[:2]) for shape in view_shapes)
        return vision_flops + self._language(total_tokens)

    def _count_vision(self, height_px: int, width_px: int) -> int:
        model, config = self._network.model, self._network.config.vision_config
        rows, columns = height_px // config.patch_size, width_px // config.patch_size
        with torch.no_grad(), FlopCounterMode(display=False) as counter:
            if hasattr(model, "visual"):
                patch_values = 3 * config.temporal_patch_size * config.patch_size**2
                patches = torch.zeros(rows * columns, patch_values, device="meta")
                model.visual(patches, grid_thw=torch.tensor([[1, rows, columns]]))
            else:
                vision = model.vision_model
                pixels = torch.zeros(1, 3, height_px, width_px, device="meta")
                patches = (
                    vision.embeddings.patch_embedding(pixels)
                    .flatten(2)
                    .transpose(1, 2)
                    .contiguous()
                )
                model.connector(vision.encoder(inputs_embeds=patches).last_hidden_state)
        return int(counter.get_total_flops())

    def _count_language(self, tokens: int) -> int:
        hidden_size = self._network.config.get_text_config().hidden_size
        with torch.no_grad(), FlopCounterMode(display=False) as counter:
            hidden = self._network.get_decoder()(
                inputs_embeds=torch.zeros(1, tokens, hidden_size, device="meta"),
                attention_mask=torch.zeros(1, 1, tokens, tokens, device="meta"),
                use_cache=False,
            ).last_hidden_state
            self._network.lm_head(hidden[:, -1])
        return int(counter.get_total_flops())
