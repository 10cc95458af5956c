"""Choosing and building the engines that run a network's vision encoder and language model."""

from functools import partial
from typing import Any

import torch

from gaze_core.errors import InputError
from gaze_vlm.engines.int8_decoder import Int8Decoder
from gaze_vlm.engines.int8_encoder import Int8Encoder
from gaze_vlm.engines.prefix_cache import Decoder
from gaze_vlm.engines.static_decoder import StaticDecoder
from gaze_vlm.engines.static_encoder import StaticEncoder
from gaze_vlm.engines.visual_token_cache import Encoder
from gaze_vlm.models.families import Family, QwenVl, SmolVlm
from gaze_vlm.settings import ModelSettings


class Engines:
    """Resolves the `encoder` and `decoder` settings to "int8", "static" or "torch".

    An engine that does not support the network or its device raises `InputError`.
    """

    def __init__(self, settings: ModelSettings, network: Any, family: Family) -> None:
        self._network, self._family = network, family
        on_cuda = network.device.type == "cuda"
        is_smolvlm, is_qwen_vl = type(family) is SmolVlm, type(family) is QwenVl
        has_int8 = is_smolvlm and not on_cuda

        def resolve(part: str, has_static: bool, static_models: str) -> str:
            name: str = getattr(settings, part)
            if name == "int8" and not has_int8:
                raise InputError(f"{part} is 'int8', which is only for SmolVLM on a CPU.")
            if name == "static" and not has_static:
                raise InputError(f"{part} is 'static', which is only for {static_models}.")
            fastest = "int8" if has_int8 else "static" if has_static and on_cuda else "torch"
            return fastest if name == "auto" else name

        self.encoder = resolve("encoder", is_qwen_vl, "Qwen2.5-VL")
        self.decoder = resolve("decoder", is_qwen_vl or is_smolvlm, "Qwen2.5-VL and SmolVLM")

    @torch.inference_mode()
    def new_encoder(self, revision: str, threads: int) -> Encoder:
        """Build the vision encoder. An int8 graph is cached on disk under `revision`."""
        if self.encoder == "int8":
            return Int8Encoder(self._network, revision, threads)
        if self.encoder == "static" and isinstance(self._family, QwenVl):
            return StaticEncoder(self._network, self._family)
        return partial(self._family.encode, self._network)

    def patch_encoder(self, encoder: Encoder) -> Encoder:
        """The part of `encoder` before the connector. Only a SmolVLM has it, or `InputError`."""
        if not isinstance(self._family, SmolVlm):
            raise InputError("selects_tokens is on, but only SmolVLM can do that.")
        if isinstance(encoder, Int8Encoder):
            return partial(encoder.encode_patches, interpolate=True)
        return partial(self._family.encode_patches, self._network, interpolate=True)

    @torch.inference_mode()
    def new_decoder(self, weights_id: str, threads: int) -> Decoder:
        """Build the language model's decoder. An int8 graph is cached on disk under `weights_id`.

        `weights_id` must change when a checkpoint changes the network's weights.
        """
        if self.decoder == "int8":
            return Int8Decoder(self._network, weights_id, threads)
        return StaticDecoder(self._network, 3 if isinstance(self._family, QwenVl) else 1)
