"""What runs a network's vision encoder and its language model on this machine."""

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
    """`encoder` and `decoder` are the names that the settings come to."""

    def __init__(self, settings: ModelSettings, network: Any, family: Family) -> None:
        self._network, self._family = network, family
        on_cuda = network.device.type == "cuda"
        is_smol, is_qwen = type(family) is SmolVlm, type(family) is QwenVl
        int8 = is_smol and not on_cuda

        def chosen(part: str, static: bool, static_models: str) -> str:
            name: str = getattr(settings, part)
            if name == "int8" and not int8:
                raise InputError(f"{part} is 'int8', which is only for SmolVLM on a CPU.")
            if name == "static" and not static:
                raise InputError(f"{part} is 'static', which is only for {static_models}.")
            best = "int8" if int8 else "static" if static and on_cuda else "torch"
            return best if name == "auto" else name

        self.encoder = chosen("encoder", is_qwen, "Qwen2.5-VL")
        self.decoder = chosen("decoder", is_qwen or is_smol, "Qwen2.5-VL and SmolVLM")

    @torch.inference_mode()
    def new_encoder(self, revision: str, threads: int) -> Encoder:
        if self.encoder == "int8":
            return Int8Encoder(self._network, revision, threads)
        if self.encoder == "static" and isinstance(self._family, QwenVl):
            return StaticEncoder(self._network, self._family)
        return partial(self._family.encode, self._network)

    @torch.inference_mode()
    def new_decoder(self, weights: str, threads: int) -> Decoder:
        """`weights` names the network's present weights, which a checkpoint changes."""
        if self.decoder == "int8":
            return Int8Decoder(self._network, weights, threads)
        return StaticDecoder(self._network, 3 if isinstance(self._family, QwenVl) else 1)
