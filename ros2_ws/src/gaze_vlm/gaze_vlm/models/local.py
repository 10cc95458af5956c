"""A model that runs in this process, through transformers."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from transformers.modeling_outputs import BaseModelOutputWithPooling

from gaze_core.errors import InputError
from gaze_core.hub import revision
from gaze_core.records import AudioChunk, Pixels
from gaze_vlm.glarify.checkpoint import Checkpoint
from gaze_vlm.methods import ModelInput
from gaze_vlm.models import hardware
from gaze_vlm.models.adaptation import Adaptation
from gaze_vlm.models.chat import Chat
from gaze_vlm.models.families import QwenOmni, Shape, SmolVlm, family_of
from gaze_vlm.models.int8_encoder import int8_encoder
from gaze_vlm.models.interface import Usage
from gaze_vlm.models.omni_speech import VOICE_RATE_HZ, Ears, Talker
from gaze_vlm.models.pretrained import load_pretrained
from gaze_vlm.preset import find_model
from gaze_vlm.settings import ModelSettings
from gaze_vlm.views import view_size


class LocalModel:
    def __init__(self, settings: ModelSettings) -> None:
        self.preset, folder = find_model(settings)
        self.revision = revision(folder)
        self.threads = hardware.choose_threads(settings)
        torch.set_num_threads(self.threads)
        device = hardware.choose_device(settings)
        dtype = hardware.choose_dtype(settings)
        whole, self.tokenizer = load_pretrained(folder, dtype, speaking=bool(settings.voice))
        self.network = getattr(whole.to(device), "thinker", whole)
        self.family = family_of(self.network, folder)
        self.chat = Chat(self.tokenizer, self.family, self.preset.system_prompt)
        self._adaptation = Adaptation(self.network)
        self._ears = Ears(folder) if isinstance(self.family, QwenOmni) else None
        self._talker = Talker(whole, settings.voice) if settings.voice else None
        self._last_views: tuple[Pixels, ...] = ()
        self._last_features: list[torch.Tensor] = []

        self.encoder = "torch"
        if device == "cpu" and isinstance(self.family, SmolVlm) and settings.encoder != "torch":
            self._use_int8_encoder(only_if_faster=settings.encoder == "auto")
        elif settings.encoder == "int8":
            raise InputError("encoder is 'int8', which is only for SmolVLM on a CPU.")

    def describe(self) -> str:
        precision = str(self.network.dtype).removeprefix("torch.")
        return (
            f"{self.preset.source} on {self.network.device.type} "
            f"({precision}, {self.encoder} encoder, {self.threads} threads)"
        )

    def warm_up(self) -> None:
        """Pay for first-use allocation and kernel choice before anyone is waiting."""
        width, height = view_size(1, 1, self.preset)
        blank = ModelInput("full", (np.zeros((height, width, 3), np.uint8),), (), "What is this?")
        self.generate(blank, 2, lambda _: True)

    def adapt(self, checkpoint: Checkpoint | None) -> None:
        self._adaptation.use(checkpoint)

    @torch.no_grad()
    def generate(
        self, given: ModelInput, max_new_tokens: int, on_token: Callable[[str], bool]
    ) -> Usage:
        started = time.perf_counter()
        features = self.encode(given.views)
        if self.network.device.type == "cuda":
            torch.cuda.synchronize()
        encode_ms = (time.perf_counter() - started) * 1000
        inputs = self.inputs(given, features)
        length = inputs["input_ids"].shape[1]

        def should_stop(input_ids: torch.Tensor, *_: Any, **__: Any) -> torch.Tensor:
            text = self.tokenizer.decode(input_ids[0, length:], skip_special_tokens=True)
            # A character that spans tokens decodes as U+FFFD until its last byte comes.
            return torch.tensor([not on_token(text.rstrip("\ufffd"))], device=input_ids.device)

        with torch.inference_mode():
            self.network.generate(
                **inputs,
                max_new_tokens=max_new_tokens,
                do_sample=False,
                stopping_criteria=[should_stop],
            )
        return Usage(sum(map(len, features)), length, encode_ms)

    @torch.no_grad()
    def speak(self, given: ModelInput, answer: str) -> AudioChunk | None:
        if not (self._talker and answer):
            return None
        tokens = len(self.chat.plain_ids(f" {answer}" if given.reply_start else answer))
        samples = self._talker.say(self.inputs(given, self.encode(given.views)), tokens)
        return AudioChunk(0, VOICE_RATE_HZ, samples, last=True)

    def encode(self, views: tuple[Pixels, ...]) -> list[torch.Tensor]:
        """The same tuple of views, given again for one answer, is not encoded again."""
        if views is not self._last_views:
            with torch.inference_mode():
                self._last_features = self.family.encode(self.network, views)
            self._last_views = views
        return self._last_features

    def inputs(self, given: ModelInput, features: list[torch.Tensor]) -> dict[str, Any]:
        """The network's arguments. The network takes on the input's checkpoint, or sheds one."""
        self.adapt(given.checkpoint)
        if projection := self._adaptation.projection:
            features = projection(features, given.heatmaps)
        heard, sound_tokens = self._hear(given.sound) if given.sound else ({}, 0)
        ids = self.chat.prompt_ids(given, [len(each) for each in features], sound_tokens)
        return self.batch([ids], [view.shape for view in given.views], features) | heard

    def batch(
        self, chats: Sequence[list[int]], shapes: Sequence[Shape], features: list[torch.Tensor]
    ) -> dict[str, Any]:
        """Chats, padded at their ends, with the shapes and tokens of all their views in order."""
        longest, device = max(map(len, chats)), self.network.device
        padded = [chat + [self.chat.end_id] * (longest - len(chat)) for chat in chats]
        ids = torch.tensor(padded, device=device)
        lengths = torch.tensor([len(chat) for chat in chats], device=device)
        encoded: Any = features
        return {
            "input_ids": ids,
            "attention_mask": (torch.arange(longest, device=device) < lengths[:, None]).long(),
            "mm_encoder_outputs": {"image": BaseModelOutputWithPooling(pooler_output=encoded)},
            **self.family.positions(shapes, ids == self.network.config.image_token_id),
        }

    def _hear(self, sound: AudioChunk) -> tuple[dict[str, torch.Tensor], int]:
        if not self._ears:
            raise InputError("question_as is 'audio', which only Qwen2.5-Omni can take.")
        return self._ears.hear(self.network, sound)

    @torch.inference_mode()
    def _use_int8_encoder(self, only_if_faster: bool) -> None:
        vision = self.network.model.vision_model
        int8 = int8_encoder(vision.encoder, self.revision, self.threads)
        # It always beats float32. Against native bfloat16, that depends on the processor.
        if only_if_faster and self.network.dtype != torch.float32:
            shape = (1, vision.embeddings.num_patches, vision.config.hidden_size)
            patches = torch.zeros(shape, dtype=self.network.dtype)
            if _warm_seconds(vision.encoder, patches) < _warm_seconds(int8, patches):
                return
        vision.encoder, self.encoder = int8, "int8"


def _warm_seconds(encoder: torch.nn.Module, patches: torch.Tensor) -> float:
    encoder(inputs_embeds=patches)
    started = time.perf_counter()
    encoder(inputs_embeds=patches)
    return time.perf_counter() - started
