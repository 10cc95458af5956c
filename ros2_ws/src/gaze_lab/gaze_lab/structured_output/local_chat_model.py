"""A chat model in this process. Small ones do not keep to a format, so the form is typed for it."""

import zlib
from collections.abc import Sequence
from typing import Any

import torch
import transformers

from gaze_core.errors import InputError, one_line
from gaze_core.inference.hub import model_folder
from gaze_lab.structured_output.schema import (
    WARMER_EACH_TRY,
    Check,
    Filled,
    Form,
    UnfilledError,
    chat,
)
from gaze_vlm.models import hardware
from gaze_vlm.settings import ModelSettings


class LocalChatModel:
    """A field with listed values gets the likeliest; any other is written up to a quote."""

    def __init__(self, name: str, tries: int = 1, most_tokens: int = 512) -> None:
        transformers.logging.disable_progress_bar()
        self._tries, self._most_tokens = tries, most_tokens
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

    def fill(self, instructions: str, case: str, form: Form, check: Check = all) -> Filled:
        before, after = self._tokenizer.apply_chat_template(
            chat(instructions, "\0", form), add_generation_prompt=True, tokenize=False
        ).split("\0")
        self._chance = torch.Generator().manual_seed(zlib.crc32(case.encode()))
        filled: Filled = {}
        for attempt in range(self._tries):
            self._past, self._temperature = transformers.DynamicCache(), WARMER_EACH_TRY * attempt
            self._pending = (
                self._ids(before, False) + self._ids(case) + self._ids(after + "{", False)
            )
            for name, allowed in form.items():
                self._pending += self._ids(f'"{name}": "')
                filled[name] = self._choose(allowed) if allowed else self._write(len(form))
                self._pending += self._ids(" ")
            if all(filled.values()) and check(filled):
                return filled
        raise UnfilledError(str(filled)[:200])

    def _choose(self, allowed: Sequence[str]) -> str:
        options = {value: self._ids(value) + self._ids('",') for value in allowed}
        chosen: list[int] = []
        while len(options) > 1:
            scores = self._next_scores().tolist()
            self._pending = [
                max((o[len(chosen)] for o in options.values()), key=scores.__getitem__)
            ]
            chosen += self._pending
            options = {v: o for v, o in options.items() if o[: len(chosen)] == chosen}
        ((value, spelt),) = options.items()
        self._pending += spelt[len(chosen) :]
        return value

    def _write(self, fields: int) -> str:
        """Nothing, if the text does not end within its share of the tokens."""
        written: list[int] = []
        for _ in range(max(1, self._most_tokens // fields)):
            token = int(self._next_scores().argmax())
            text, mark, _ = (
                self._tokenizer.decode([*written, token]).replace("\n", '"').partition('"')
            )
            if mark:
                self._pending = self._ids(text[len(self._tokenizer.decode(written)) :] + '",')
                return " ".join(text.split())
            written.append(token)
            self._pending = [token]
        return ""

    @torch.inference_mode()
    def _next_scores(self) -> torch.Tensor:
        """With Gumbel noise, so that taking the best is sampling at the temperature."""
        ids = torch.tensor([self._pending], device=self._network.device)
        scores: torch.Tensor = self._network(ids, cache=self._past, logits_to_keep=1).logits[0, -1]
        noise = -torch.empty(len(scores)).exponential_(generator=self._chance).log()
        return scores.float().cpu() + self._temperature * noise

    def _ids(self, text: str, plain: bool = True) -> list[int]:
        return list(
            self._tokenizer.encode(text, add_special_tokens=False, split_special_tokens=plain)
        )
