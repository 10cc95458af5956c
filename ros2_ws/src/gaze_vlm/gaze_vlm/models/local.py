"""A model that runs in this process."""

import time
from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

import numpy as np
import torch
from transformers.modeling_outputs import BaseModelOutputWithPooling

from gaze_core.errors import InputError
from gaze_core.inference.hub import revision
from gaze_core.records import AudioChunk
from gaze_vlm.cancellation import CancelCheck, check, never
from gaze_vlm.engines.prefix_cache import CAPACITY, PrefixKVCache, Prompt
from gaze_vlm.engines.selection import Engines
from gaze_vlm.engines.visual_token_cache import VisualTokenCache, digest
from gaze_vlm.glarify.checkpoint import Checkpoint
from gaze_vlm.methods import ModelInput
from gaze_vlm.models import hardware
from gaze_vlm.models.chat_template import Chat
from gaze_vlm.models.checkpoint_adapter import Adaptation
from gaze_vlm.models.families import QwenOmni, Shape, family_of
from gaze_vlm.models.interface import Usage
from gaze_vlm.models.omni_audio import VOICE_RATE_HZ, Ears, Talker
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
        self.engines = Engines(settings, self.network, self.family)
        encoder = self.engines.new_encoder(self.revision, self.threads)
        self.view_tokens = VisualTokenCache(encoder)
        self._readings: dict[str, PrefixKVCache] = {}
        ends = self.network.generation_config.eos_token_id
        self._ends = {self.chat.end_id, *(ends if isinstance(ends, list) else [ends])}

    def describe(self) -> str:
        precision = str(self.network.dtype).removeprefix("torch.")
        return (
            f"{self.preset.source} on {self.network.device.type} ({precision}, "
            f"{self.engines.encoder} encoder, {self.engines.decoder} decoder, "
            f"{self.threads} threads)"
        )

    def warm_up(self) -> None:
        """Pay for graphs, allocation and kernel choice before anyone is waiting."""
        width, height = view_size(1, 1, self.preset)
        view, checkpoint = np.zeros((height, width, 3), np.uint8), self._adaptation.checkpoint
        self.generate(ModelInput("full", (view,), (), "What is this?"), 2, lambda _: True)
        self.adapt(checkpoint)
        self._reading()

    def adapt(self, checkpoint: Checkpoint | None) -> None:
        self._adaptation.use(checkpoint)

    @torch.no_grad()
    def prepare(self, given: ModelInput, tokens: int, dropped: CancelCheck) -> None:
        features, _ = self.view_tokens.of(given.views, dropped)
        if prompt := self._prompt(given, features, tokens):
            self._reading().read_ahead(prompt, tokens, dropped)

    @torch.no_grad()
    def generate(
        self,
        given: ModelInput,
        max_new_tokens: int,
        on_token: Callable[[str], bool],
        dropped: CancelCheck = never,
    ) -> Usage:
        started, reply, waited_ms = time.perf_counter(), [], []
        features, encode_ms = self.view_tokens.of(given.views, dropped)

        def goes_on(token: int) -> bool:
            waited_ms.append((time.perf_counter() - started) * 1000)
            reply.append(token)
            text = self.tokenizer.decode(reply, skip_special_tokens=True)
            # A character that spans tokens decodes as U+FFFD until its last byte comes.
            return on_token(text.rstrip("\ufffd")) and token not in self._ends

        if prompt := self._prompt(given, features, max_new_tokens):
            reading = self._reading()
            all(map(goes_on, islice(reading.reply(prompt, dropped), max_new_tokens)))
            length, work_ms = len(prompt.ids), encode_ms + reading.prompt_ms
        else:
            check(dropped)
            length = self._generate_in_torch(given, features, max_new_tokens, goes_on)
            work_ms = encode_ms
        return Usage(sum(map(len, features)), length, encode_ms, max(0.0, work_ms - waited_ms[0]))

    @torch.no_grad()
    def speak(self, given: ModelInput, answer: str) -> AudioChunk | None:
        if not (self._talker and answer):
            return None
        tokens = len(self.chat.plain_ids(f" {answer}" if given.reply_start else answer))
        samples = self._talker.say(self.inputs(given, self.view_tokens.of(given.views)[0]), tokens)
        return AudioChunk(0, VOICE_RATE_HZ, samples, last=True)

    def inputs(self, given: ModelInput, features: list[torch.Tensor]) -> dict[str, Any]:
        """The network's arguments. The network takes on the input's checkpoint, or sheds one."""
        features = self._with_heatmaps(given, features)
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

    def _with_heatmaps(self, given: ModelInput, features: list[torch.Tensor]) -> list[torch.Tensor]:
        self.adapt(given.checkpoint)
        projection = self._adaptation.projection
        return list(projection(features, given.heatmaps)) if projection else features

    def _prompt(self, given: ModelInput, features: list[torch.Tensor], more: int) -> Prompt | None:
        """None if only transformers' own loop can take it."""
        ids = self.chat.prompt_ids(given, [len(each) for each in features])
        if self.engines.decoder == "torch" or given.sound or len(ids) + more >= CAPACITY:
            return None
        tokens = torch.cat(self._with_heatmaps(given, features))
        shapes = [view.shape for view in given.views]
        positions = self.family.places(self.network, shapes, torch.tensor(ids))
        sight = (self._weights(), *map(digest, given.views), *map(digest, given.heatmaps))
        return Prompt(ids, sight, tokens, positions.to(tokens.device))

    def _weights(self) -> str:
        if checkpoint := self._adaptation.checkpoint:
            merged_in = str(self.network.dtype).removeprefix("torch.")
            return f"{self.revision}-{checkpoint.description.weights_sha256[:16]}-{merged_in}"
        return self.revision

    def _reading(self) -> PrefixKVCache:
        """An int8 graph holds one set of weights. The base's is kept, and the last checkpoint's."""
        weights = self._weights() if self.engines.decoder == "int8" else self.revision
        if weights not in self._readings:
            self._readings = {k: v for k, v in self._readings.items() if k == self.revision}
            decoder = self.engines.new_decoder(weights, self.threads)
            self._readings[weights] = PrefixKVCache(self.network, decoder)
        return self._readings[weights]

    @torch.inference_mode()
    def _generate_in_torch(
        self,
        given: ModelInput,
        features: list[torch.Tensor],
        most: int,
        goes_on: Callable[[int], bool],
    ) -> int:
        """It gives the prompt's length."""

        def stops(ids: torch.Tensor, *_: Any, **__: Any) -> torch.Tensor:
            return torch.tensor([not goes_on(int(ids[0, -1]))], device=ids.device)

        inputs = self.inputs(given, features)
        options = {"max_new_tokens": most, "do_sample": False, "stopping_criteria": [stops]}
        self.network.generate(**inputs, **options)
        return int(inputs["input_ids"].shape[1])
