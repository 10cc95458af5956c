"""SmolVLM's language model as an int8 ONNX Runtime graph with a preallocated KV cache."""

from functools import partial
from typing import Any

import torch

from gaze_core.inference.onnx_graph import OnnxGraphBuilder, cached_graph
from gaze_core.inference.onnx_runtime import OnnxDecoder
from gaze_vlm.engines.prefix_cache import MAX_CACHED_TOKENS

_GRAPH_VERSION = 2
"""Part of the cached graph's name. Increase it whenever `_build_decoder` changes the graph."""


class Int8Decoder:
    """A `Decoder` over a quantized copy of the network's weights, which `weights_id` identifies."""

    def __init__(self, network: Any, weights_id: str, threads: int) -> None:
        build = partial(_build_decoder, network=network)
        graph = cached_graph(f"decoder-{weights_id}-v{_GRAPH_VERSION}", build)
        config = network.config.get_text_config()
        layers, kv_heads = config.num_hidden_layers, config.num_key_value_heads
        cache_shape = layers, kv_heads, MAX_CACHED_TOKENS, config.head_dim
        self._session = OnnxDecoder(graph, threads, cache_shape)

    def forward(
        self, embeddings: torch.Tensor, start: int, position_ids: torch.Tensor
    ) -> torch.Tensor:
        """`position_ids` is unused, because a SmolVLM token's position is its cache index."""
        inputs = {"embeddings": embeddings[None].float().contiguous().numpy()}
        (logits,) = self._session.run(start + len(embeddings), inputs, ["logits"])
        return torch.from_numpy(logits[0, 0])

    def clear(self) -> None:
        """There is nothing to do, because attention never reads past the tokens written."""


def _build_decoder(graph: OnnxGraphBuilder, network: Any) -> None:
    """Add a Llama decoder that maps `embeddings` to the last token's `logits`."""
    decoder, config = network.get_decoder(), network.config.get_text_config()

    def rms_norm(value: str, norm: Any) -> str:
        weight, epsilon = graph.constant(norm.weight), norm.variance_epsilon
        return graph.op("SimplifiedLayerNormalization", value, weight, epsilon=epsilon, axis=-1)

    def linear(value: str, *layers: Any) -> str:
        return graph.blockwise_int8_matmul(value, torch.cat([layer.weight for layer in layers]))

    angles = torch.arange(MAX_CACHED_TOKENS)[:, None] * decoder.rotary_emb.inv_freq.float()
    cos, sin = graph.constant(angles.cos()), graph.constant(angles.sin())
    heads = {"num_heads": config.num_attention_heads, "kv_num_heads": config.num_key_value_heads}
    hidden = graph.input("embeddings")
    for index, layer in enumerate(decoder.layers):
        attention, mlp = layer.self_attn, layer.mlp
        value = rms_norm(hidden, layer.input_layernorm)
        value = linear(value, attention.q_proj, attention.k_proj, attention.v_proj)
        value = graph.causal_attention(index, value, cos, sin, **heads)
        hidden = graph.op("Add", hidden, linear(value, attention.o_proj))

        value = rms_norm(hidden, layer.post_attention_layernorm)
        # These two tolerate the coarser quantisation, which makes a prefill a third faster.
        gate, up = (
            graph.tokenwise_int8_matmul(value, p.weight) for p in (mlp.gate_proj, mlp.up_proj)
        )
        # QuickGelu with an alpha of 1 is SiLU.
        value = graph.op("Mul", graph.contrib_op("QuickGelu", gate, alpha=1.0), up)
        hidden = graph.op("Add", hidden, linear(value, mlp.down_proj))
    last = graph.op("Gather", hidden, graph.constant([-1]), axis=1)
    graph.output("logits", linear(rms_norm(last, decoder.norm), network.lm_head))
