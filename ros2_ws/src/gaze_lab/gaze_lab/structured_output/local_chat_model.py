"""Structured output from a chat model in this process, by constrained decoding."""

import zlib
from collections.abc import Sequence
from typing import Any

import torch
import transformers

from gaze_core.errors import InputError, one_line
from gaze_core.inference.hub import model_folder
from gaze_lab.structured_output.schema import (
    RETRY_TEMPERATURE_STEP,
    Fields,
    InvalidReplyError,
    Schema,
    Validator,
    chat_messages,
)
from gaze_vlm.models import hardware
from gaze_vlm.settings import ModelSettings


class LocalChatModel:
    """A `StructuredModel` that writes the JSON syntax itself, as small models break formats.

    The model only supplies the values. `name` is a hub name or a folder, and `max_tokens` is shared
    equally among the fields. Raises `InputError` if the model cannot be loaded or has no chat
    template.
    """

    def __init__(self, name: str, tries: int = 1, max_tokens: int = 512) -> None:
        transformers.logging.disable_progress_bar()
        self._tries, self._max_tokens = tries, max_tokens
        folder = model_folder(name)
        try:
            self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(folder)
            self._network: Any = transformers.AutoModelForCausalLM.from_pretrained(folder)
        except (OSError, ValueError) as error:
            raise InputError(f"Model '{name}' cannot be loaded: {one_line(error)}") from None
        if not self._tokenizer.chat_template:
            raise InputError(f"Model '{name}' is not a chat model.")
        self._network.to(
            hardware.choose_device(ModelSettings()), hardware.choose_dtype(ModelSettings())
        )

    def generate(
        self, instructions: str, message: str, schema: Schema, validate: Validator = all
    ) -> Fields:
        """See `StructuredModel.generate`. The same arguments always give the same reply."""
        prefix, suffix = self._tokenizer.apply_chat_template(
            chat_messages(instructions, "\0", schema), add_generation_prompt=True, tokenize=False
        ).split("\0")
        self._rng = torch.Generator().manual_seed(zlib.crc32(message.encode()))
        fields: Fields = {}
        for attempt in range(self._tries):
            self._kv_cache, self._temperature = (
                transformers.DynamicCache(),
                RETRY_TEMPERATURE_STEP * attempt,
            )
            self._pending_ids = (
                self._encode(prefix, False)
                + self._encode(message)
                + self._encode(suffix + "{", False)
            )
            for name, allowed in schema.items():
                self._pending_ids += self._encode(f'"{name}": "')
                fields[name] = (
                    self._decode_choice(allowed) if allowed else self._decode_text(len(schema))
                )
                self._pending_ids += self._encode(" ")
            if all(fields.values()) and validate(fields):
                return fields
        raise InvalidReplyError(str(fields)[:200])

    def _decode_choice(self, allowed: Sequence[str]) -> str:
        """Decode greedily among the tokens that continue one of the allowed values."""
        options = {value: self._encode(value) + self._encode('",') for value in allowed}
        chosen: list[int] = []
        while len(options) > 1:
            logits = self._next_logits().tolist()
            self._pending_ids = [
                max((ids[len(chosen)] for ids in options.values()), key=logits.__getitem__)
            ]
            chosen += self._pending_ids
            options = {
                option: ids for option, ids in options.items() if ids[: len(chosen)] == chosen
            }
        ((value, value_ids),) = options.items()
        self._pending_ids += value_ids[len(chosen) :]
        return value

    def _decode_text(self, field_count: int) -> str:
        """Decode up to a quote or newline. Return "" if the field's token budget runs out."""
        generated: list[int] = []
        for _ in range(max(1, self._max_tokens // field_count)):
            token = int(self._next_logits().argmax())
            text, quote, _ = (
                self._tokenizer.decode([*generated, token]).replace("\n", '"').partition('"')
            )
            if quote:
                self._pending_ids = self._encode(
                    text[len(self._tokenizer.decode(generated)) :] + '",'
                )
                return " ".join(text.split())
            generated.append(token)
            self._pending_ids = [token]
        return ""

    @torch.inference_mode()
    def _next_logits(self) -> torch.Tensor:
        """Run the pending tokens. Gumbel noise makes the argmax a sample at the temperature."""
        ids = torch.tensor([self._pending_ids], device=self._network.device)
        logits: torch.Tensor = self._network(ids, cache=self._kv_cache, logits_to_keep=1).logits[
            0, -1
        ]
        noise = -torch.empty(len(logits)).exponential_(generator=self._rng).log()
        return logits.float().cpu() + self._temperature * noise

    def _encode(self, text: str, as_plain_text: bool = True) -> list[int]:
        """Tokenize `text`. As plain text, it cannot contain the model's special tokens."""
        return list(
            self._tokenizer.encode(
                text, add_special_tokens=False, split_special_tokens=as_plain_text
            )
        )
