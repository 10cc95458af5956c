"""Work of fixed shapes that a GPU replays as one CUDA graph, with no Python between its kernels."""

from collections.abc import Callable
from typing import Any

import torch
from torch.nn import functional

_MASKED = -1e4


class Replayed:
    """`work` reads tensors that never move. Without CUDA it is simply called each time."""

    def __init__(self, work: Callable[[], torch.Tensor], device: torch.device) -> None:
        self._work, self._graph = work, None
        if device.type == "cuda":
            work()  # Libraries choose their kernels at a first call, which cannot be captured.
            self._graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(self._graph, capture_error_mode="thread_local"):
                self._result = work()

    def __call__(self) -> torch.Tensor:
        if self._graph is None:
            return self._work()
        self._graph.replay()
        return self._result.clone()


def normed(values: torch.Tensor, norm: Any) -> torch.Tensor:
    """transformers' RMSNorm, as one kernel."""
    return functional.rms_norm(values, norm.weight.shape, norm.weight, norm.variance_epsilon)


def signed(sines: torch.Tensor) -> torch.Tensor:
    first, second = sines.chunk(2, -1)
    return torch.cat([-first, second], -1)


def turned(values: torch.Tensor, cosines: torch.Tensor, sines: torch.Tensor) -> torch.Tensor:
    """Rotary positions, from `signed` sines."""
    return torch.addcmul(values * cosines, values.roll(values.shape[-1] // 2, -1), sines)


def attention_bias(visible: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
    """It is finite, so that padding which sees nothing still comes out as numbers."""
    return torch.where(visible, 0.0, _MASKED).to(dtype)
