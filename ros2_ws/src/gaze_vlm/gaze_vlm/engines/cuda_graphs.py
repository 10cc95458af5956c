"""CUDA graph capture, and the layer operations that the static encoder and decoder share."""

from collections.abc import Callable
from typing import Any

import torch
from torch.nn import functional


class CudaGraph:
    """Captures a function as a CUDA graph, which replays with no Python between its kernels.

    `function` must read its inputs from tensors whose addresses and shapes never change. On other
    devices it is called directly each time.
    """

    def __init__(self, function: Callable[[], torch.Tensor], device: torch.device) -> None:
        self._function, self._graph = function, None
        if device.type == "cuda":
            function()  # Libraries select kernels on the first call, which cannot be captured.
            self._graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(self._graph, capture_error_mode="thread_local"):
                self._output = function()

    def __call__(self) -> torch.Tensor:
        if self._graph is None:
            return self._function()
        self._graph.replay()
        return self._output.clone()


def rms_norm(hidden: torch.Tensor, norm: Any) -> torch.Tensor:
    """Apply a transformers RMSNorm module as one fused kernel."""
    return functional.rms_norm(hidden, norm.weight.shape, norm.weight, norm.variance_epsilon)


def negate_first_half(sin: torch.Tensor) -> torch.Tensor:
    """Fold the sign of `rotate_half` into the sines once, for every layer's `apply_rotary`."""
    first, second = sin.chunk(2, -1)
    return torch.cat([-first, second], -1)


def apply_rotary(heads: torch.Tensor, cos: torch.Tensor, signed_sin: torch.Tensor) -> torch.Tensor:
    """Apply rotary position embeddings along the last axis."""
    return torch.addcmul(heads * cos, heads.roll(heads.shape[-1] // 2, -1), signed_sin)


def attention_bias(visible: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
    """Convert a boolean mask, whose last axis is the keys, to a bias for attention scores.

    Scores are summed in float32, where Qwen's can be lower than any finite float16, so the bias is
    -inf. A row that is all masked is padding, and is left unmasked so that it does not give NaN.
    """
    visible = visible | ~visible.any(-1, keepdim=True)
    return torch.where(visible, 0.0, -torch.inf).to(dtype)
