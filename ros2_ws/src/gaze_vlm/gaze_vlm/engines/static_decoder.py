"""A language model with a preallocated KV cache, as one CUDA graph for each of a few lengths."""

from functools import partial
from typing import Any

import torch
from torch.nn import functional

from gaze_vlm.engines.cuda_graphs import (
    CudaGraph,
    apply_rotary,
    attention_bias,
    negate_first_half,
    rms_norm,
)
from gaze_vlm.engines.prefix_cache import MAX_CACHED_TOKENS

_GRAPH_LENGTHS = (1, 32, 96, 320, 640, 1088)
_MAX_LENGTH = _GRAPH_LENGTHS[-1]


class StaticDecoder:
    """A `Decoder` that reads the network's weights in place, so a checkpoint needs no new graphs.

    Input is padded to the next graph length. The padding's keys and values land beyond the real
    tokens in the cache, where the causal mask hides them. `rotary_axes` is 3 for Qwen's multimodal
    positions, and 1 otherwise.
    """

    def __init__(self, network: Any, rotary_axes: int) -> None:
        self._network, device = network, network.device
        config = network.config.get_text_config()
        self._head_dim = config.hidden_size // config.num_attention_heads
        shape = (config.num_hidden_layers, 2, config.num_key_value_heads, MAX_CACHED_TOKENS)
        self._kv_cache = network.lm_head.weight.new_zeros(*shape, self._head_dim)
        self._queries_per_kv_head = config.num_attention_heads // config.num_key_value_heads
        self._embeddings = self._kv_cache.new_zeros(_MAX_LENGTH, config.hidden_size)
        self._position_ids = torch.zeros(rotary_axes, _MAX_LENGTH, dtype=torch.long, device=device)
        self._start_and_last = torch.zeros(2, dtype=torch.long, device=device)
        """The input's first index in the cache, and its last real token's index in the input."""
        self._graphs = {n: CudaGraph(partial(self._run_layers, n), device) for n in _GRAPH_LENGTHS}

    def forward(
        self, embeddings: torch.Tensor, start: int, position_ids: torch.Tensor
    ) -> torch.Tensor:
        for offset in range(0, len(embeddings), _MAX_LENGTH):
            count = min(len(embeddings) - offset, _MAX_LENGTH)
            self._embeddings[:count] = embeddings[offset : offset + count]
            self._position_ids[:, :count] = position_ids[:, offset : offset + count]
            self._start_and_last.copy_(torch.tensor([start + offset, count - 1]))
            logits = self._graphs[next(n for n in _GRAPH_LENGTHS if n >= count)]()
        return logits

    def clear(self) -> None:
        """A mask does not hide NaN, since 0 × NaN is NaN, so the slots must be overwritten."""
        self._kv_cache.zero_()
        self._embeddings.zero_()

    def _run_layers(self, length: int) -> torch.Tensor:
        decoder, hidden = self._network.get_decoder(), self._embeddings[:length]
        all_slots = torch.arange(MAX_CACHED_TOKENS, device=hidden.device)
        slots = (self._start_and_last[0] + all_slots[:length]).clamp(max=MAX_CACHED_TOKENS - 1)
        bias = attention_bias(all_slots <= slots[:, None], hidden.dtype)
        bias = bias.repeat(self._queries_per_kv_head, 1)
        cos, sin = decoder.rotary_emb(hidden, self._position_ids[:, None, :length].squeeze(0))
        rotary = cos[0], negate_first_half(sin[0])

        def split_heads(projected: torch.Tensor) -> torch.Tensor:
            return projected.view(length, -1, self._head_dim).transpose(0, 1)

        for layer, (keys, values) in zip(decoder.layers, self._kv_cache, strict=True):
            attention, normed = layer.self_attn, rms_norm(hidden, layer.input_layernorm)
            keys.index_copy_(1, slots, apply_rotary(split_heads(attention.k_proj(normed)), *rotary))
            values.index_copy_(1, slots, split_heads(attention.v_proj(normed)))
            # Query heads that share a KV head become extra queries of it, so no keys are copied.
            queries = apply_rotary(split_heads(attention.q_proj(normed)), *rotary)
            queries = queries.reshape(1, len(keys), -1, self._head_dim)
            mixed = functional.scaled_dot_product_attention(queries, keys[None], values[None], bias)
            mixed = mixed.reshape(-1, length, self._head_dim).transpose(0, 1).flatten(1)
            hidden = hidden + attention.o_proj(mixed)
            hidden = hidden + layer.mlp(rms_norm(hidden, layer.post_attention_layernorm))
        last = hidden.index_select(0, self._start_and_last[1:])
        logits: torch.Tensor = self._network.lm_head(rms_norm(last, decoder.norm))[0]
        return logits
