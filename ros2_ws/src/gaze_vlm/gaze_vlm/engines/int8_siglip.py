"""SigLIP's vision layers as int8 ONNX Runtime graphs. SmolVLM and the recognizer both have them."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from gaze_core.inference.onnx_graph import OnnxGraphBuilder, cached_graph
from gaze_core.inference.onnx_runtime import create_session

_GRAPH_VERSION = 4
"""Part of the cached graphs' names. Increase it whenever `_build_layer` changes the graph."""


def int8_layers(layers: Iterable[Any], revision: str, threads: int) -> list[Any]:
    """One session for each layer. The graphs are cached on disk under the weights' `revision`."""
    name = f"encoder-{revision}-v{_GRAPH_VERSION}"
    return [
        create_session(cached_graph(f"{name}-{index}", partial(_build_layer, layer=layer)), threads)
        for index, layer in enumerate(layers)
    ]


def _build_layer(graph: OnnxGraphBuilder, layer: Any) -> None:
    """Add one SigLIP encoder layer, which maps the hidden state `before` to `after`."""
    hidden, attention = graph.input("before"), layer.self_attn
    value = graph.layer_norm(hidden, layer.layer_norm1)
    projections = attention.q_proj, attention.k_proj, attention.v_proj
    qkv = [graph.int8_linear(value, projection) for projection in projections]
    value = graph.contrib_op("MultiHeadAttention", *qkv, num_heads=attention.num_heads)
    hidden = graph.op("Add", hidden, graph.int8_linear(value, attention.out_proj))
    value = graph.int8_mlp(
        graph.layer_norm(hidden, layer.layer_norm2), layer.mlp.fc1, layer.mlp.fc2
    )
    graph.output("after", graph.op("Add", hidden, value))
