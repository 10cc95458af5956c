"""SmolVLM's language model as an int8 ONNX Runtime graph, over a cache that never moves."""

from functools import partial
from typing import Any

import numpy as np
import torch

from gaze_vlm.models.onnx_graph import OnnxGraph, cached_session
from gaze_vlm.models.reading import CAPACITY

_RECIPE_VERSION = 1


class Int8Decoder:
    """`weights` names the network's present weights, which a checkpoint changes."""

    def __init__(self, network: Any, weights: str, threads: int) -> None:
        write = partial(write_decoder, network=network)
        self._session = cached_session(f"decoder-{weights}-v{_RECIPE_VERSION}", write, threads)
        config = network.config.get_text_config()
        shape = (1, config.num_key_value_heads, CAPACITY, config.head_dim)
        self._cache = np.zeros((2 * config.num_hidden_layers, *shape), np.float32)
        self._logits = np.zeros((1, 1, config.vocab_size), np.float32)
        self._bound = self._session.io_binding()
        self._bound.bind_output("logits", *_in_place(self._logits))
        for number, part in enumerate(self._cache):
            self._bound.bind_input(f"past{number}", *_in_place(part))
            self._bound.bind_output(f"present{number}", *_in_place(part))

    def read(self, embeddings: torch.Tensor, start: int, positions: torch.Tensor) -> torch.Tensor:
        """In this family a token's position is its place in the cache."""
        end = start + len(embeddings)
        inputs = {
            "embeddings": embeddings[None].float().contiguous().numpy(),
            "last": np.array([end - 1], np.int32),
            "length": np.array(end, np.int32),
        }
        for name, values in inputs.items():
            self._bound.bind_cpu_input(name, values)
        self._session.run_with_iobinding(self._bound)
        return torch.from_numpy(self._logits[0, 0])


def write_decoder(graph: OnnxGraph, network: Any) -> None:
    decoder, config = network.get_decoder(), network.config.get_text_config()

    def normed(value: str, norm: Any) -> str:
        weight, epsilon = graph.constant(norm.weight), norm.variance_epsilon
        return graph.step("SimplifiedLayerNormalization", value, weight, epsilon=epsilon, axis=-1)

    def linear(value: str, *layers: Any) -> str:
        return graph.times_by_block(value, torch.cat([each.weight for each in layers]))

    angles = torch.arange(CAPACITY)[:, None] * decoder.rotary_emb.inv_freq.float()
    turns = graph.constant(angles.cos()), graph.constant(angles.sin())
    lengths = graph.input("last", np.int32), graph.input("length", np.int32)
    heads = {"num_heads": config.num_attention_heads, "kv_num_heads": config.num_key_value_heads}
    hidden = graph.input("embeddings")
    for number, layer in enumerate(decoder.layers):
        attention, mlp, slots = layer.self_attn, layer.mlp, (2 * number, 2 * number + 1)
        value = normed(hidden, layer.input_layernorm)
        value = linear(value, attention.q_proj, attention.k_proj, attention.v_proj)
        inputs = value, "", "", *(graph.input(f"past{slot}") for slot in slots), *lengths, *turns
        value, *kept = graph.fused("GroupQueryAttention", *inputs, results=3, do_rotary=1, **heads)
        for slot, part in zip(slots, kept, strict=True):
            graph.output(f"present{slot}", part)
        hidden = graph.step("Add", hidden, linear(value, attention.o_proj))

        value = normed(hidden, layer.post_attention_layernorm)
        (gate,) = graph.fused("QuickGelu", linear(value, mlp.gate_proj), alpha=1.0)
        value = graph.step("Mul", gate, linear(value, mlp.up_proj))
        hidden = graph.step("Add", hidden, linear(value, mlp.down_proj))
    last = graph.step("Gather", hidden, graph.constant([-1]), axis=1)
    graph.output("logits", linear(normed(last, decoder.norm), network.lm_head))


def _in_place(values: np.ndarray) -> tuple[Any, ...]:
    return "cpu", 0, values.dtype, values.shape, values.ctypes.data
