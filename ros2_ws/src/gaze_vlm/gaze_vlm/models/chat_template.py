"""A question and its reply as one model's tokens."""

from dataclasses import replace
from typing import Any

from gaze_vlm.methods import ModelInput
from gaze_vlm.models.families import Family, QwenOmni

_USER_TEXT = "\0"


class Chat:
    def __init__(self, tokenizer: Any, family: Family, system_prompt: str) -> None:
        self._tokenizer, self._family, self._system_prompt = tokenizer, family, system_prompt
        self.end_id: int = tokenizer.convert_tokens_to_ids(family.end_token)

    def prompt_ids(
        self, given: ModelInput, view_tokens: list[int], sound_tokens: int = 0
    ) -> list[int]:
        """The chat's tokens. Control tokens spelt out in the user's words stay plain text."""
        media = ["image"] * len(view_tokens) + ["audio"] * bool(sound_tokens)
        content = [*({"type": kind} for kind in media), {"type": "text", "text": _USER_TEXT}]
        turns = [{"role": "user", "content": content}]
        if system := self._system_prompt:
            turns.insert(0, {"role": "system", "content": [{"type": "text", "text": system}]})
        chat = self._tokenizer.apply_chat_template(
            turns, add_generation_prompt=True, tokenize=False
        )
        before, after = chat.split(_USER_TEXT)
        first, *rest = before.split(self._family.image_token)
        before = first + "".join(
            self._family.placeholder(n) + text for n, text in zip(view_tokens, rest, strict=True)
        )
        before = before.replace(QwenOmni.audio_token, QwenOmni.audio_token * sound_tokens)
        gap = " " if given.reply_start and not after[-1].isspace() else ""
        return [
            *self._tokenizer.encode(before, add_special_tokens=False),
            *self.plain_ids(given.prompt),
            *self._tokenizer.encode(after, add_special_tokens=False),
            *self.plain_ids(gap + given.reply_start),
        ]

    def taught_ids(self, prompt: str, reply: str, view_tokens: list[int]) -> tuple[list[int], int]:
        """A whole exchange's tokens, and the place at which the reply begins."""
        asked = ModelInput("glarify", (), (), prompt)
        whole = self.prompt_ids(replace(asked, reply_start=reply), view_tokens)
        return [*whole, self.end_id], len(self.prompt_ids(asked, view_tokens))

    def plain_ids(self, text: str) -> list[int]:
        return list(
            self._tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True)
        )
