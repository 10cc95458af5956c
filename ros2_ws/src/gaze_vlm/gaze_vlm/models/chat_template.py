"""Tokenizing a question and its reply with a model's chat template."""

from dataclasses import replace
from typing import Any

from gaze_vlm.models.families import Family, QwenOmni
from gaze_vlm.models.interface import ModelInput

_TEXT_SLOT = "\0"


class ChatTemplate:
    """Builds token ids for a chat. `end_id` is the token that ends the model's turn."""

    def __init__(self, tokenizer: Any, family: Family, system_prompt: str) -> None:
        self._tokenizer, self._family, self._system_prompt = tokenizer, family, system_prompt
        self.end_id: int = tokenizer.convert_tokens_to_ids(family.end_token)

    def prompt_ids(
        self, model_input: ModelInput, tokens_per_view: list[int], audio_tokens: int = 0
    ) -> list[int]:
        """Tokenize the chat up to the end of `reply_start`, with placeholders for views and audio.

        Each turn's text is tokenized separately, so a special token typed in it stays plain text.
        """
        media = ["image"] * len(tokens_per_view) + ["audio"] * bool(audio_tokens)
        slot = {"type": "text", "text": _TEXT_SLOT}
        earlier = [text for exchange in model_input.history for text in exchange]
        roles = ["user", "assistant"] * len(model_input.history)
        messages = [{"role": role, "content": [slot]} for role in roles]
        messages.append({"role": "user", "content": [*({"type": kind} for kind in media), slot]})
        if system := self._system_prompt:
            messages.insert(0, {"role": "system", "content": [{"type": "text", "text": system}]})
        chat = self._tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, tokenize=False
        )
        *before_each_earlier, before, after = chat.split(_TEXT_SLOT)
        ids: list[int] = []
        for markup, text in zip(before_each_earlier, earlier, strict=True):
            # A space belongs to the first token of the text after it.
            ids += self._tokenizer.encode(markup.rstrip(" "), add_special_tokens=False)
            ids += self.text_ids(" " * markup.endswith(" ") + text)
        start, *after_each_image = before.split(self._family.image_token)
        before = start + "".join(
            self._family.image_placeholder(tokens) + text
            for tokens, text in zip(tokens_per_view, after_each_image, strict=True)
        )
        before = before.replace(QwenOmni.audio_token, QwenOmni.audio_token * audio_tokens)
        space = " " if model_input.reply_start and not after[-1].isspace() else ""
        return [
            *ids,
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
