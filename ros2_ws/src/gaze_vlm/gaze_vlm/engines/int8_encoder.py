"""SmolVLM's vision encoder, run as int8 graphs."""

from typing import Any

import torch

from gaze_core.inference.onnx_runtime import run_layer
from gaze_core.records import Pixels
from gaze_vlm.cancellation import CancelCheck, not_cancelled, raise_if_cancelled
from gaze_vlm.engines.int8_siglip import int8_layers
from gaze_vlm.engines.visual_token_cache import MAX_RESUMABLE_VIEWS, array_digest
from gaze_vlm.models.families import smolvlm_embed_patches, smolvlm_project_tokens


class Int8Encoder:
    """An `Encoder` with one graph per layer, so that a cancelled view can resume at its layer.

    That matters when the wearer glances away from an object and then looks back.
    """

    def __init__(self, network: Any, revision: str, threads: int) -> None:
        self._network = network
        self._sessions = int8_layers(network.model.vision_model.encoder.layers, revision, threads)
        self._unfinished: dict[tuple[str, bool], tuple[int, Any]] = {}
        """The next layer's index and input, by view digest and `interpolate`, oldest first."""

    def __call__(self, view: Pixels, cancelled: CancelCheck = not_cancelled) -> torch.Tensor:
        return smolvlm_project_tokens(self._network, self.encode_patches(view, cancelled))

    def encode_patches(
        self, view: Pixels, cancelled: CancelCheck = not_cancelled, interpolate: bool = False
    ) -> torch.Tensor:
        """As `SmolVlm.encode_patches`."""
        key, unfinished = (array_digest(view), interpolate), self._unfinished
        if key in unfinished:
            first_layer, hidden = unfinished.pop(key)
        else:
            embedded = smolvlm_embed_patches(self._network, view, interpolate)
            first_layer, hidden = 0, embedded.float().numpy()
        if len(unfinished) >= MAX_RESUMABLE_VIEWS:
            del unfinished[next(iter(unfinished))]
        for index, session in enumerate(self._sessions[first_layer:], first_layer):
            unfinished[key] = index, hidden
            raise_if_cancelled(cancelled)
            hidden = run_layer(session, hidden)
        del unfinished[key]
        output = torch.from_numpy(hidden).to(self._network.dtype)
        patches: torch.Tensor = self._network.model.vision_model.post_layernorm(output)[0]
        return patches
