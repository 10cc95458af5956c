"""A model that runs in this process, through transformers."""

import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from safetensors import SafetensorError
from transformers.modeling_outputs import BaseModelOutputWithPooling

from gaze_core.errors import InputError, one_line
from gaze_core.hub import revision
from gaze_vlm.methods import ModelInput, view_size
from gaze_vlm.models import hardware
from gaze_vlm.models.families import Family, QwenVl, SmolVlm
from gaze_vlm.models.int8_encoder import int8_encoder
from gaze_vlm.models.interface import Usage
from gaze_vlm.preset import find_model
from gaze_vlm.settings import ModelSettings

_USER_TEXT = "\0"


class LocalModel:
    def __init__(self, settings: ModelSettings) -> None:
        self.preset, folder = find_model(settings)
        self.revision = revision(folder)
        self.threads = hardware.choose_threads(settings)
        torch.set_num_threads(self.threads)
        device = hardware.choose_device(settings)
        self.network, self.tokenizer = load_pretrained(folder, hardware.choose_dtype(settings))
        self.network.to(device)

        is_qwen = self.network.config.model_type == "qwen2_5_vl"
        self.family: Family = QwenVl(folder) if is_qwen else SmolVlm()
        self.encoder = "torch"
        if device == "cpu" and not is_qwen and settings.encoder != "torch":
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

    @torch.inference_mode()
    def generate(
        self, given: ModelInput, max_new_tokens: int, on_token: Callable[[str], bool]
    ) -> Usage:
        started = time.perf_counter()
        features: Any = self.family.encode(self.network, given.views)
        if self.network.device.type == "cuda":
            torch.cuda.synchronize()
        encode_ms = (time.perf_counter() - started) * 1000

        counts = [len(each) for each in features]
        ids = torch.tensor([self.prompt_ids(given, counts)], device=self.network.device)

        def should_stop(input_ids: torch.Tensor, *_: Any, **__: Any) -> torch.Tensor:
            text = self.tokenizer.decode(input_ids[0, ids.shape[1] :], skip_special_tokens=True)
            # A character that spans tokens decodes as U+FFFD until its last byte comes.
            return torch.tensor([not on_token(text.rstrip("\ufffd"))], device=ids.device)

        self.network.generate(
            input_ids=ids,
            attention_mask=torch.ones_like(ids),
            mm_encoder_outputs={"image": BaseModelOutputWithPooling(pooler_output=features)},
            **self.family.positions(given.views, ids == self.network.config.image_token_id),
            max_new_tokens=max_new_tokens,
            do_sample=False,
            stopping_criteria=[should_stop],
        )
        return Usage(sum(counts), ids.shape[1], encode_ms)

    def prompt_ids(self, given: ModelInput, view_tokens: list[int]) -> list[int]:
        """The chat's tokens. Control tokens spelt out in the user's words stay plain text."""
        content = [*({"type": "image"} for _ in view_tokens), {"type": "text", "text": _USER_TEXT}]
        chat = self.tokenizer.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True, tokenize=False
        )
        before, after = chat.split(_USER_TEXT)
        first, *rest = before.split(self.family.image_token)
        before = first + "".join(
            self.family.placeholder(n) + text for n, text in zip(view_tokens, rest, strict=True)
        )
        if given.reply_start:
            after += ("" if after[-1].isspace() else " ") + given.reply_start
        encode = self.tokenizer.encode
        return [
            *encode(before, add_special_tokens=False),
            *encode(given.prompt, add_special_tokens=False, split_special_tokens=True),
            *encode(after, add_special_tokens=False),
        ]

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


def load_pretrained(folder: Path, dtype: torch.dtype) -> tuple[Any, Any]:
    """A model's network and its tokenizer, with the chat template for images."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        network = transformers.AutoModelForImageTextToText.from_pretrained(folder, dtype=dtype)
        tokenizer: Any = transformers.AutoTokenizer.from_pretrained(folder)
        if (template := folder / "chat_template.json").exists():
            tokenizer.chat_template = json.loads(template.read_bytes())["chat_template"]
    except (OSError, ValueError, SafetensorError) as error:
        raise InputError(f"{folder}: the model cannot be loaded: {one_line(error)}") from None
    return network, tokenizer


def _warm_seconds(encoder: torch.nn.Module, patches: torch.Tensor) -> float:
    encoder(inputs_embeds=patches)
    started = time.perf_counter()
    encoder(inputs_embeds=patches)
    return time.perf_counter() - started
