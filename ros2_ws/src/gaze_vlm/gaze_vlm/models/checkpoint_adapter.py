"""A checkpoint's weights in a loaded network, which can go back to being its base.

Tensors are named `projection.*`; `whole.PARAMETER` for one that was tuned in full; and
`down.PARAMETER` with `up.PARAMETER` for a LoRA, whose product is added to that parameter.
"""

from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load

from gaze_core.errors import InputError, one_line
from gaze_vlm.glarify.checkpoint import Checkpoint
from gaze_vlm.models.projection import HeatmapProjection

Tensors = dict[str, torch.Tensor]


def named(tensors: Tensors, kind: str) -> Tensors:
    """Those of one kind, without its prefix."""
    parts = ((name.partition("."), tensor) for name, tensor in tensors.items())
    return {rest: tensor for (prefix, _, rest), tensor in parts if prefix == kind}


class Adaptation:
    """A LoRA is merged into the weights, so that it costs no time. What it replaces is kept."""

    def __init__(self, network: Any) -> None:
        self._network = network
        self.checkpoint: Checkpoint | None = None
        self._replaced: Tensors = {}
        self.projection: HeatmapProjection | None = None

    @torch.no_grad()
    def use(self, checkpoint: Checkpoint | None) -> None:
        if checkpoint == self.checkpoint:
            return
        self._back_to_base()
        if checkpoint:
            try:
                self._apply(load(checkpoint.weights()), checkpoint.description.patch_cells)
            except (SafetensorError, RuntimeError, AttributeError, KeyError) as error:
                self._back_to_base()
                raise InputError(
                    f"{checkpoint.folder}: its weights do not fit the model: {one_line(error)}"
                ) from None
            self.checkpoint = checkpoint

    def _back_to_base(self) -> None:
        for name, original in self._replaced.items():
            self._network.get_parameter(name).copy_(original)
        self.checkpoint, self._replaced, self.projection = None, {}, None

    def _apply(self, tensors: Tensors, patch_cells: int) -> None:
        width = self._network.config.get_text_config().hidden_size
        self.projection = HeatmapProjection(patch_cells, width).to(self._network.device)
        self.projection.load_state_dict(named(tensors, "projection"))
        for name, tuned in named(tensors, "whole").items():
            self._replace(name, tuned)
        for name, down in named(tensors, "down").items():
            base = self._network.get_parameter(name).float().cpu()
            self._replace(name, base + tensors[f"up.{name}"] @ down)

    def _replace(self, name: str, value: torch.Tensor) -> None:
        parameter = self._network.get_parameter(name)
        self._replaced[name] = parameter.to("cpu", copy=True)
        parameter.copy_(value)
