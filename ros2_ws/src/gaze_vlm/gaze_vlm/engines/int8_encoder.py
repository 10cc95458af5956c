"""SmolVLM's vision layers as int8 ONNX Runtime graphs."""

from functools import partial
from typing import Any

import torch

from gaze_core.inference.onnx_graph import OnnxGraphBuilder, cached_graph
from gaze_core.inference.onnx_runtime import create_session
from gaze_core.records import Pixels
from gaze_vlm.cancellation import CancelCheck, check, never
from gaze_vlm.engines.visual_token_cache import BEGUN_VIEWS, digest
from gaze_vlm.models.families import smolvlm_patches, smolvlm_tokens

_RECIPE_VERSION = 4


class Int8Encoder:
    """Each layer is a graph, so that a view dropped for a glance goes on where it was left."""

    def __init__(self, network: Any, revision: str, threads: int) -> None:
        self._network, name = network, f"encoder-{revision}-v{_RECIPE_VERSION}"
        self._layers = [
            create_session(
                cached_graph(f"{name}-{number}", partial(write_layer, layer=layer)), threads
            )
            for number, layer in enumerate(network.model.vision_model.encoder.layers)
        ]
        self._begun: dict[str, tuple[int, Any]] = {}

    def __call__(self, view: Pixels, dropped: CancelCheck = never) -> torch.Tensor:
        key, begun = digest(view), self._begun
        done, hidden = begun.pop(key, None) or (
            0,
            smolvlm_patches(self._network, view).float().numpy(),
        )
        if len(begun) >= BEGUN_VIEWS:
            del begun[next(iter(begun))]
        for number, layer in enumerate(self._layers[done:], done):
            begun[key] = number, hidden
            check(dropped)
            try:
                (hidden,) = layer.run(None, {"before": hidden})
            except Exception as error:  # The runtime's errors share no narrower base.
                raise RuntimeError(str(error)) from None
        del begun[key]
        return smolvlm_tokens(self._network, torch.from_numpy(hidden).to(self._network.dtype))


def write_layer(graph: OnnxGraphBuilder, layer: Any) -> None:
    def normed(value: str, norm: Any) -> str:
        constants = map(graph.constant, (norm.weight, norm.bias))
        return graph.step("LayerNormalization", value, *constants, epsilon=norm.eps)

    def linear(value: str, part: Any) -> str:
        product = graph.rowwise_int8_matmul(value, part.weight)
        return graph.step("Add", product, graph.constant(part.bias))

    hidden = graph.input("before")
    attention, mlp = layer.self_attn, layer.mlp
    value = normed(hidden, layer.layer_norm1)
    parts = (linear(value, e) for e in (attention.q_proj, attention.k_proj, attention.v_proj))
    value = graph.contrib_op("MultiHeadAttention", *parts, num_heads=attention.num_heads)
    hidden = graph.step("Add", hidden, linear(value, attention.out_proj))

    value = graph.rowwise_int8_matmul(normed(hidden, layer.layer_norm2), mlp.fc1.weight)
    value = graph.contrib_op("FastGelu", value, graph.constant(mlp.fc1.bias))
    value = graph.step(
        "Add", graph.tokenwise_int8_matmul(value, mlp.fc2.weight), graph.constant(mlp.fc2.bias)
    )
    hidden = graph.step("Add", hidden, value)
    graph.output("after", hidden)
