"""A frozen SmolVLM, run on batches of views and of visual tokens."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import torch

from gaze_core.errors import InputError
from gaze_core.records import Pixels
from gaze_vlm.models.families import SmolVlm
from gaze_vlm.models.interface import ModelInput
from gaze_vlm.models.local import LocalModel
from gaze_vlm.models.region_adapter import RegionAdapter

_ENCODER_BATCH, _GENERATION_BATCH = 32, 1024


class Prompt(NamedTuple):
    text: str
    reply_start: str


class BatchedModel:
    """Raises `InputError` for a model of another family."""

    def __init__(self, model: LocalModel) -> None:
        if not isinstance(model.family, SmolVlm):
            raise InputError(f"A region adapter needs a SmolVLM, and {model.preset.source} is not.")
        self._model, self.preset = model, model.preset
        self.network = model.network.requires_grad_(False)
        self._prompt_ids = cache(self._tokenize)

    @torch.no_grad()
    def encode(self, views: Sequence[Pixels]) -> torch.Tensor:
        """Patch features, as views × patches × patch size."""
        parts = []
        for start in range(0, len(views), _ENCODER_BATCH):
            batch = torch.from_numpy(np.array(views[start : start + _ENCODER_BATCH]))
            pixels = batch.to(self.network.device).permute(0, 3, 1, 2) / 127.5 - 1
            output = self.network.model.vision_model(pixel_values=pixels.to(self.network.dtype))
            parts.append(output.last_hidden_state)
        return torch.cat(parts)

    def connect(self, patches: torch.Tensor) -> torch.Tensor:
        """The base model's own visual tokens for these patch features."""
        tokens: torch.Tensor = self.network.model.connector(patches)
        return tokens

    def adapt(
        self, adapter: RegionAdapter, patches: torch.Tensor, masks: torch.Tensor
    ) -> torch.Tensor:
        """The adapter's visual tokens for one mask on each view."""
        with torch.autocast(patches.device.type, torch.bfloat16, patches.dtype == torch.bfloat16):
            tokens: torch.Tensor = adapter(self.connect(patches), patches, masks)
        return tokens

    def reply_ids(self, text: str) -> list[int]:
        """The tokens of a complete reply."""
        return [*self._model.chat.text_ids(text), self._model.chat.end_id]

    def decode(self, ids: list[int]) -> str:
        return str(self._model.tokenizer.decode(ids, skip_special_tokens=True))

    @torch.no_grad()
    def generate(self, prompt: Prompt, tokens: torch.Tensor, max_tokens: int) -> list[list[int]]:
        """The greedy reply to one prompt for each view's tokens."""
        ids, end_id = self._prompt_ids(prompt, tokens.shape[1]), self._model.chat.end_id
        replies = []
        for batch in tokens.to(self.network.dtype).split(_GENERATION_BATCH):
            inputs = self._model.collate([ids] * len(batch), [], list(batch))
            output = self.network.generate(
                **inputs, max_new_tokens=max_tokens, do_sample=False, eos_token_id=end_id
            )
            replies += output[:, len(ids) :].tolist()
        return [reply[: reply.index(end_id) + 1] if end_id in reply else reply for reply in replies]

    def reply_logits(
        self, exchanges: Sequence[tuple[Prompt, list[int]]], tokens: torch.Tensor
    ) -> torch.Tensor:
        """The logits that predict each token of each reply, joined as tokens × vocabulary."""
        prompts = [self._prompt_ids(prompt, tokens.shape[1]) for prompt, _ in exchanges]
        chats = [ids + reply for ids, (_, reply) in zip(prompts, exchanges, strict=True)]
        padded = np.zeros((len(chats), max(map(len, chats))), np.int64)
        predicts_reply = np.zeros(padded.shape, bool)
        for row, (chat, prompt) in enumerate(zip(chats, prompts, strict=True)):
            padded[row, : len(chat)] = chat
            predicts_reply[row, len(prompt) - 1 : len(chat) - 1] = True
        ids = torch.from_numpy(padded).to(self.network.device)
        is_visual = (ids == self.network.config.image_token_id)[..., None]
        embeddings = self.network.get_input_embeddings()(ids)
        embeddings = embeddings.masked_scatter(is_visual, tokens.to(embeddings.dtype))
        # The padding is on the right, so causal attention needs no mask.
        output = self.network.model.text_model(inputs_embeds=embeddings, use_cache=False)
        hidden = output.last_hidden_state[torch.from_numpy(predicts_reply)]
        logits: torch.Tensor = self.network.lm_head(hidden).float()
        return logits

    def _tokenize(self, prompt: Prompt, visual_tokens: int) -> list[int]:
        return self._model.chat.prompt_ids(ModelInput("", (), (), *prompt), [visual_tokens])
