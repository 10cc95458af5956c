"""SmolVLM's vision layers as int8 ONNX Runtime graphs."""

from functools import partial
from typing import Any

import torch

from gaze_core.inference.onnx_graph import OnnxGraphBuilder, cached_graph
from gaze_core.inference.onnx_runtime import create_session
from gaze_core.records import Pixels
from gaze_vlm.cancellation import CancelCheck, not_cancelled, raise_if_cancelled
from gaze_vlm.engines.visual_token_cache import MAX_RESUMABLE_VIEWS, array_digest
from gaze_vlm.models.families import smolvlm_embed_patches, smolvlm_project_tokens

_GRAPH_VERSION = 4
"""Part of the cached graphs' names. Increase it whenever `_build_layer` changes the graph."""


class Int8Encoder:
    """An `Encoder` with one graph per layer, so that a cancelled view can resume at its layer.

    That matters when the wearer glances away from an object and then looks back.
    """

    def __init__(self, network: Any, revision: str, threads: int) -> None:
        self._network, name = network, f"encoder-{revision}-v{_GRAPH_VERSION}"
        self._sessions = [
            create_session(
                cached_graph(f"{name}-{index}", partial(_build_layer, layer=layer)), threads
            )
            for index, layer in enumerate(network.model.vision_model.encoder.layers)
        ]
        self._unfinished: dict[str, tuple[int, Any]] = {}
        """The next layer's index and input, by the view's digest, oldest first."""

    def __call__(self, view: Pixels, cancelled: CancelCheck = not_cancelled) -> torch.Tensor:
        return smolvlm_project_tokens(self._network, self.encode_patches(view, cancelled))

    def encode_patches(self, view: Pixels, cancelled: CancelCheck = not_cancelled) -> torch.Tensor:
        key, unfinished = array_digest(view), self._unfinished
        if key in unfinished:
            first_layer, hidden = unfinished.pop(key)
        else:
            first_layer, hidden = 0, smolvlm_embed_patches(self._network, view).float().numpy()
        if len(unfinished) >= MAX_RESUMABLE_VIEWS:
            del unfinished[next(iter(unfinished))]
        for index, session in enumerate(self._sessions[first_layer:], first_layer):
            unfinished[key] = index, hidden
            raise_if_cancelled(cancelled)
            try:
                (hidden,) = session.run(None, {"before": hidden})
            except Exception as error:  # ONNX Runtime's errors share no narrower base class.
                raise RuntimeError(str(error)) from None
        del unfinished[key]
        output = torch.from_numpy(hidden).to(self._network.dtype)
        patches: torch.Tensor = self._network.model.vision_model.post_layernorm(output)[0]
        return patches


def _build_layer(graph: OnnxGraphBuilder, layer: Any) -> None:
    """Add one SigLIP encoder layer, which maps the hidden state `before` to `after`."""

    def layer_norm(value: str, norm: Any) -> str:
        constants = map(graph.constant, (norm.weight, norm.bias))
        return graph.op("LayerNormalization", value, *constants, epsilon=norm.eps)

    def linear(value: str, module: Any) -> str:
        product = graph.rowwise_int8_matmul(value, module.weight)
        return graph.op("Add", product, graph.constant(module.bias))

    hidden = graph.input("before")
    attention, mlp = layer.self_attn, layer.mlp
    value = layer_norm(hidden, layer.layer_norm1)
    qkv = [linear(value, proj) for proj in (attention.q_proj, attention.k_proj, attention.v_proj)]
    value = graph.contrib_op("MultiHeadAttention", *qkv, num_heads=attention.num_heads)
    hidden = graph.op("Add", hidden, linear(value, attention.out_proj))

    value = graph.rowwise_int8_matmul(layer_norm(hidden, layer.layer_norm2), mlp.fc1.weight)
    value = graph.contrib_op("FastGelu", value, graph.constant(mlp.fc1.bias))
    value = graph.tokenwise_int8_matmul(value, mlp.fc2.weight)
    value = graph.op("Add", value, graph.constant(mlp.fc2.bias))
    graph.output("after", graph.op("Add", hidden, value))
