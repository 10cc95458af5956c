"""SmolVLM's vision layers as an int8 ONNX Runtime graph."""

from functools import partial
from typing import Any

import onnxruntime
import torch

from gaze_core.onnx_graph import OnnxGraph, cached_graph
from gaze_core.onnx_sessions import session
from gaze_core.records import Pixels
from gaze_vlm.models.dropping import Dropped, DroppedError, never, watching
from gaze_vlm.models.families import smolvlm_patches, smolvlm_tokens

_RECIPE_VERSION = 3


class Int8Encoder:
    def __init__(self, network: Any, revision: str, threads: int) -> None:
        self._network = network
        write = partial(write_layers, layers=network.model.vision_model.encoder.layers)
        graph = cached_graph(f"encoder-{revision}-v{_RECIPE_VERSION}", write)
        self._session = session(graph, threads)

    def __call__(self, view: Pixels, dropped: Dropped = never) -> torch.Tensor:
        patches = smolvlm_patches(self._network, view)
        run = onnxruntime.RunOptions()
        run.log_severity_level = 4  # It would log a dropped run as an error.
        with watching(dropped, lambda: setattr(run, "terminate", True)):
            try:
                (hidden,) = self._session.run(None, {"patches": patches.float().numpy()}, run)
            except Exception as error:  # The runtime's errors share no narrower base.
                raise DroppedError if run.terminate else RuntimeError(str(error)) from None
        return smolvlm_tokens(self._network, torch.from_numpy(hidden).to(patches.dtype))


def write_layers(graph: OnnxGraph, layers: Any) -> None:
    def normed(value: str, norm: Any) -> str:
        constants = map(graph.constant, (norm.weight, norm.bias))
        return graph.step("LayerNormalization", value, *constants, epsilon=norm.eps)

    def linear(value: str, layer: Any) -> str:
        product = graph.times_by_row(value, layer.weight)
        return graph.step("Add", product, graph.constant(layer.bias))

    hidden = graph.input("patches")
    for layer in layers:
        attention, mlp = layer.self_attn, layer.mlp
        value = normed(hidden, layer.layer_norm1)
        parts = (linear(value, e) for e in (attention.q_proj, attention.k_proj, attention.v_proj))
        value = graph.fused("MultiHeadAttention", *parts, num_heads=attention.num_heads)
        hidden = graph.step("Add", hidden, linear(value, attention.out_proj))

        value = graph.times_by_row(normed(hidden, layer.layer_norm2), mlp.fc1.weight)
        value = graph.fused("FastGelu", value, graph.constant(mlp.fc1.bias))
        value = graph.step(
            "Add", graph.times_by_token(value, mlp.fc2.weight), graph.constant(mlp.fc2.bias)
        )
        hidden = graph.step("Add", hidden, value)
    graph.output("hidden", hidden)
