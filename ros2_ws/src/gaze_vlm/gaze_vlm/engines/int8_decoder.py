"""SmolVLM's language model as an int8 ONNX Runtime graph, over a cache that never moves."""

from functools import partial
from typing import Any

import torch

from gaze_core.inference.onnx_graph import OnnxGraphBuilder, cached_graph
from gaze_core.inference.onnx_runtime import OnnxDecoder
from gaze_vlm.engines.prefix_cache import CAPACITY

_RECIPE_VERSION = 1


class Int8Decoder:
    """`weights` names the network's present weights, which a checkpoint changes."""

    def __init__(self, network: Any, weights: str, threads: int) -> None:
        write = partial(write_decoder, network=network)
        graph = cached_graph(f"decoder-{weights}-v{_RECIPE_VERSION}", write)
        config = network.config.get_text_config()
        shape = config.num_hidden_layers, config.num_key_value_heads, CAPACITY, config.head_dim
        self._stepper = OnnxDecoder(graph, threads, shape)

    def read(self, embeddings: torch.Tensor, start: int, positions: torch.Tensor) -> torch.Tensor:
        """In this family a token's position is its place in the cache."""
        given = {"embeddings": embeddings[None].float().contiguous().numpy()}
        (logits,) = self._stepper.run(start + len(embeddings), given, ["logits"])
        return torch.from_numpy(logits[0, 0])


def write_decoder(graph: OnnxGraphBuilder, network: Any) -> None:
    decoder, config = network.get_decoder(), network.config.get_text_config()

    def normed(value: str, norm: Any) -> str:
        weight, epsilon = graph.constant(norm.weight), norm.variance_epsilon
        return graph.step("SimplifiedLayerNormalization", value, weight, epsilon=epsilon, axis=-1)

    def linear(value: str, *layers: Any) -> str:
        return graph.blockwise_int8_matmul(value, torch.cat([each.weight for each in layers]))

    angles = torch.arange(CAPACITY)[:, None] * decoder.rotary_emb.inv_freq.float()
    turns = graph.constant(angles.cos()), graph.constant(angles.sin())
    heads = {"num_heads": config.num_attention_heads, "kv_num_heads": config.num_key_value_heads}
    hidden = graph.input("embeddings")
    for number, layer in enumerate(decoder.layers):
        attention, mlp = layer.self_attn, layer.mlp
        value = normed(hidden, layer.input_layernorm)
        value = linear(value, attention.q_proj, attention.k_proj, attention.v_proj)
        value = graph.causal_attention(number, value, *turns, **heads)
        hidden = graph.step("Add", hidden, linear(value, attention.o_proj))

        value = normed(hidden, layer.post_attention_layernorm)
        gate = graph.contrib_op("QuickGelu", linear(value, mlp.gate_proj), alpha=1.0)
        value = graph.step("Mul", gate, linear(value, mlp.up_proj))
        hidden = graph.step("Add", hidden, linear(value, mlp.down_proj))
    last = graph.step("Gather", hidden, graph.constant([-1]), axis=1)
    graph.output("logits", linear(normed(last, decoder.norm), network.lm_head))
