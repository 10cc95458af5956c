"""Applying a GLARIFY checkpoint to a loaded network, reversibly.

A checkpoint's tensors are named by kind:

- `projection.*`: the heatmap projection.
- `whole.PARAMETER`: a parameter that was fine-tuned in full.
- `down.PARAMETER` and `up.PARAMETER`: LoRA factors, whose product is added to that parameter.
"""

from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load

from gaze_core.errors import InputError, one_line
from gaze_vlm.glarify.checkpoint import Checkpoint
from gaze_vlm.models.projection import HeatmapProjection

Tensors = dict[str, torch.Tensor]


def tensors_of_kind(tensors: Tensors, kind: str) -> Tensors:
    """Select the tensors named `KIND.*`, and strip that prefix."""
    prefix = f"{kind}."
    return {name.removeprefix(prefix): t for name, t in tensors.items() if name.startswith(prefix)}


class CheckpointAdapter:
    """Switches a network between its base weights and a checkpoint's.

    LoRA factors are merged into the weights, so they cost nothing at inference. The original
    values are kept on the CPU.
    """

    def __init__(self, network: Any) -> None:
        self._network = network
        self._originals: Tensors = {}
        self.checkpoint: Checkpoint | None = None
        self.projection: HeatmapProjection | None = None

    @torch.no_grad()
    def use(self, checkpoint: Checkpoint | None) -> None:
        """Apply a checkpoint, or None for the base. On `InputError`, the base is restored."""
        if checkpoint == self.checkpoint:
            return
        self._restore_base()
        if checkpoint:
            try:
                self._apply(load(checkpoint.weights()), checkpoint.metadata.patch_cells)
            except (SafetensorError, RuntimeError, AttributeError, KeyError) as error:
                self._restore_base()
                raise InputError(
                    f"{checkpoint.folder}: its weights do not fit the model: {one_line(error)}"
                ) from None
            self.checkpoint = checkpoint

    def _restore_base(self) -> None:
        for name, original in self._originals.items():
            self._network.get_parameter(name).copy_(original)
        self.checkpoint, self._originals, self.projection = None, {}, None

    def _apply(self, tensors: Tensors, patch_cells: int) -> None:
        hidden_size = self._network.config.get_text_config().hidden_size
        self.projection = HeatmapProjection(patch_cells, hidden_size).to(self._network.device)
        self.projection.load_state_dict(tensors_of_kind(tensors, "projection"))
        for name, tuned in tensors_of_kind(tensors, "whole").items():
            self._replace(name, tuned)
        for name, down in tensors_of_kind(tensors, "down").items():
            base = self._network.get_parameter(name).float().cpu()
            self._replace(name, base + tensors[f"up.{name}"] @ down)

    def _replace(self, name: str, value: torch.Tensor) -> None:
        parameter = self._network.get_parameter(name)
        self._originals[name] = parameter.to("cpu", copy=True)
        parameter.copy_(value)
