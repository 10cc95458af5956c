"""A language model over a cache that never moves, as a CUDA graph for each of a few lengths."""

from functools import partial
from typing import Any

import torch
from torch.nn import functional

from gaze_vlm.engines.cuda_graphs import Replayed, attention_bias, normed, signed, turned
from gaze_vlm.engines.prefix_cache import CAPACITY

_LENGTHS = (1, 32, 96, 320, 640, 1088)


class StaticDecoder:
    """It reads the network's own weights, so a checkpoint needs no new graphs.

    Padding is written past the end of what has been read, where nothing attends to it.
    """

    def __init__(self, network: Any, axes: int) -> None:
        self._network, device = network, network.device
        config = network.config.get_text_config()
        self._head_width = config.hidden_size // config.num_attention_heads
        shape = (config.num_hidden_layers, 2, config.num_key_value_heads, CAPACITY)
        self._cache = network.lm_head.weight.new_zeros(*shape, self._head_width)
        self._groups = config.num_attention_heads // config.num_key_value_heads
        self._embeddings = self._cache.new_zeros(_LENGTHS[-1], config.hidden_size)
        self._positions = torch.zeros(axes, _LENGTHS[-1], dtype=torch.long, device=device)
        self._start_and_last = torch.zeros(2, dtype=torch.long, device=device)
        self._graphs = {n: Replayed(partial(self._forward, n), device) for n in _LENGTHS}

    def read(self, embeddings: torch.Tensor, start: int, positions: torch.Tensor) -> torch.Tensor:
        for at in range(0, len(embeddings), _LENGTHS[-1]):
            count = min(len(embeddings) - at, _LENGTHS[-1])
            self._embeddings[:count] = embeddings[at : at + count]
            self._positions[:, :count] = positions[:, at : at + count]
            self._start_and_last.copy_(torch.tensor([start + at, count - 1]))
            logits = self._graphs[next(n for n in _LENGTHS if n >= count)]()
        return logits

    def _forward(self, length: int) -> torch.Tensor:
        decoder, hidden = self._network.get_decoder(), self._embeddings[:length]
        every = torch.arange(CAPACITY, device=hidden.device)
        places = (self._start_and_last[0] + every[:length]).clamp(max=CAPACITY - 1)
        bias = attention_bias(every <= places[:, None], hidden.dtype).repeat(self._groups, 1)
        cosines, sines = decoder.rotary_emb(hidden, self._positions[:, None, :length].squeeze(0))
        angles = cosines[0], signed(sines[0])

        def heads(values: torch.Tensor) -> torch.Tensor:
            return values.view(length, -1, self._head_width).transpose(0, 1)

        for layer, (keys, values) in zip(decoder.layers, self._cache, strict=True):
            attention, given = layer.self_attn, normed(hidden, layer.input_layernorm)
            keys.index_copy_(1, places, turned(heads(attention.k_proj(given)), *angles))
            values.index_copy_(1, places, heads(attention.v_proj(given)))
            # Heads that share keys go in as more queries of one head, so that no keys are copied.
            queries = turned(heads(attention.q_proj(given)), *angles)
            queries = queries.reshape(1, len(keys), -1, self._head_width)
            found = functional.scaled_dot_product_attention(queries, keys[None], values[None], bias)
            found = found.reshape(-1, length, self._head_width).transpose(0, 1).flatten(1)
            hidden = hidden + attention.o_proj(found)
            hidden = hidden + layer.mlp(normed(hidden, layer.post_attention_layernorm))
        last = hidden.index_select(0, self._start_and_last[1:])
        logits: torch.Tensor = self._network.lm_head(normed(last, decoder.norm))[0]
        return logits
