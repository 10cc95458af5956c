"""SmolVLM's vision layers as an int8 ONNX Runtime graph, exported once and cached."""

import copy
import logging
import sys
import warnings
from pathlib import Path
from typing import Any

import onnxruntime
import torch
from transformers.modeling_outputs import BaseModelOutput

from gaze_core.cache import cached

_RECIPE_VERSION = 1


class OnnxEncoder(torch.nn.Module):
    """Stands in for `vision_model.encoder`, for views without padding."""

    def __init__(self, graph: Path, threads: int) -> None:
        super().__init__()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        # Threads that spin after a run would take the cores from the language model.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def forward(self, inputs_embeds: torch.Tensor, **_: Any) -> BaseModelOutput:
        (hidden,) = self._session.run(None, {"patches": inputs_embeds.float().numpy()})
        state: Any = torch.from_numpy(hidden).to(inputs_embeds.dtype)
        return BaseModelOutput(last_hidden_state=state)


def int8_encoder(encoder: Any, revision: str, threads: int) -> OnnxEncoder:
    def fill(folder: Path) -> None:
        print("Converting the vision encoder to int8 (once for this model)…", file=sys.stderr)
        layers = copy.deepcopy(encoder).float()
        for layer in layers.layers:
            layer.mlp.fc2 = _ScaledByToken(layer.mlp.fc2)
        export(layers, folder / "float32.onnx")
        quantize(folder / "float32.onnx", folder / "int8.onnx")
        (folder / "float32.onnx").unlink()

    folder = cached(f"encoder-{revision}-v{_RECIPE_VERSION}", fill)
    return OnnxEncoder(folder / "int8.onnx", threads)


def export(encoder: Any, path: Path) -> None:
    """Write the layers as a float32 graph that takes any number of patches."""
    example = torch.zeros(1, 16, encoder.config.hidden_size)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _Layers(encoder.layers).eval(),
            (example,),
            path,
            input_names=["patches"],
            dynamic_axes={"patches": {1: "count"}},
            opset_version=20,
            dynamo=False,
        )


def quantize(source: Path, target: Path) -> None:
    from onnxruntime.quantization import quantize_dynamic

    logging.disable(logging.WARNING)  # Its advice to pre-process goes to the root logger.
    try:
        # Seven-bit weights, since eight overflow the 16-bit sums of processors without VNNI.
        quantize_dynamic(source, target, ["MatMul"], per_channel=True, reduce_range=True)
    finally:
        logging.disable(logging.NOTSET)


class _Layers(torch.nn.Module):
    def __init__(self, layers: torch.nn.ModuleList) -> None:
        super().__init__()
        self.layers = layers

    def forward(self, hidden: torch.Tensor) -> torch.Tensor:
        for layer in self.layers:
            hidden = layer(hidden, None)
        return hidden


class _ScaledByToken(torch.nn.Module):
    """The same linear map, with every token scaled to a peak of 1 on its way in.

    The runtime gives all tokens one int8 scale. After the GELU a few are ten times larger than
    the rest, and would leave those only a few levels.
    """

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        self.weight = torch.nn.Parameter(linear.weight.T.contiguous())
        self.bias = linear.bias

    def forward(self, hidden: torch.Tensor) -> torch.Tensor:
        peak = hidden.amax(-1, keepdim=True).clamp(min=0.5)
        return (hidden / peak) @ self.weight * peak + self.bias
