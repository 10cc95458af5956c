"""Tokenizing a question and its reply with a model's chat template."""

from dataclasses import replace
from typing import Any

from gaze_vlm.models.families import Family, QwenOmni
from gaze_vlm.models.interface import ModelInput

_USER_TEXT_SLOT = "\0"


class ChatTemplate:
    """Builds token ids for a one-turn chat. `end_id` is the token that ends the model's turn."""

    def __init__(self, tokenizer: Any, family: Family, system_prompt: str) -> None:
        self._tokenizer, self._family, self._system_prompt = tokenizer, family, system_prompt
        self.end_id: int = tokenizer.convert_tokens_to_ids(family.end_token)

    def prompt_ids(
        self, model_input: ModelInput, tokens_per_view: list[int], audio_tokens: int = 0
    ) -> list[int]:
        """Tokenize the chat up to the end of `reply_start`, with placeholders for views and audio.

        The user's text is tokenized separately, so a special token typed in it stays plain text.
        """
        media = ["image"] * len(tokens_per_view) + ["audio"] * bool(audio_tokens)
        content = [*({"type": kind} for kind in media), {"type": "text", "text": _USER_TEXT_SLOT}]
        messages = [{"role": "user", "content": content}]
        if system := self._system_prompt:
            messages.insert(0, {"role": "system", "content": [{"type": "text", "text": system}]})
        chat = self._tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, tokenize=False
        )
        before, after = chat.split(_USER_TEXT_SLOT)
        start, *after_each_image = before.split(self._family.image_token)
        before = start + "".join(
            self._family.image_placeholder(tokens) + text
            for tokens, text in zip(tokens_per_view, after_each_image, strict=True)
        )
        before = before.replace(QwenOmni.audio_token, QwenOmni.audio_token * audio_tokens)
        space = " " if model_input.reply_start and not after[-1].isspace() else ""
        return [
            *self._tokenizer.encode(before, add_special_tokens=False),
            *self.text_ids(model_input.prompt),
            *self._tokenizer.encode(after, add_special_tokens=False),
            *self.text_ids(space + model_input.reply_start),
        ]

    def training_ids(
        self, prompt: str, reply: str, tokens_per_view: list[int]
    ) -> tuple[list[int], int]:
        """Tokenize a complete exchange. Returns the ids, and the index of the reply's first."""
        question = ModelInput("", (), (), prompt)
        ids = self.prompt_ids(replace(question, reply_start=reply), tokens_per_view)
        return [*ids, self.end_id], len(self.prompt_ids(question, tokens_per_view))

    def text_ids(self, text: str) -> list[int]:
        """Tokenize plain text, without recognizing special tokens in it."""
        return list(
            self._tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True)
        )
