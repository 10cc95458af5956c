"""Greedy decoding over a KV cache that reuses the longest prefix already computed."""

import time
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from itertools import count, islice
from typing import Any, Protocol

import torch
from transformers import RepetitionPenaltyLogitsProcessor

from gaze_vlm.cancellation import CancelCheck, raise_if_cancelled
from gaze_vlm.engines.logit_bias import LogitBias
from gaze_vlm.engines.overflow import NonFiniteLogitsError, require_finite

MAX_CACHED_TOKENS = 2048
"""The capacity of a decoder's KV cache. A longer exchange goes through transformers' own loop."""


class Decoder(Protocol):
    """A language model with a preallocated KV cache."""

    def forward(
        self, embeddings: torch.Tensor, start: int, position_ids: torch.Tensor
    ) -> torch.Tensor:
        """Write tokens into the cache from index `start`, and return the next token's logits.

        `embeddings` is tokens × hidden size, and `position_ids` is axes × tokens.
        """
        ...

    def clear(self) -> None:
        """Make sure that nothing in the cache can affect later calls."""
        ...


@dataclass(frozen=True, slots=True, eq=False)
class TokenizedPrompt:
    """A prompt that is ready for a decoder.

    Attributes:
        ids: Its token ids, with image placeholders.
        weights_id: Identifies the language model's weights.
        visual_key: Identifies the views, heatmaps and masks, which `ids` does not.
        visual_tokens: The embeddings that replace the placeholders, as tokens × hidden size.
        position_ids: Rotary positions, as axes × tokens.
        splits_before_views: The visual tokens will not be known before the words are, so only the
            prompt's fixed prefix is worth computing ahead.
        logit_bias: Steers the reply. It must depend only on what `visual_key` identifies.
    """

    ids: list[int]
    weights_id: str
    visual_key: Hashable
    visual_tokens: torch.Tensor
    position_ids: torch.Tensor
    splits_before_views: bool = False
    logit_bias: LogitBias = field(default_factory=LogitBias)


@dataclass(frozen=True, slots=True)
class _Segment:
    key: Hashable
    next_token: int
    duration_ms: float


class PrefixKVCache:
    """Tracks what is in a decoder's KV cache, and computes only the segments that differ.

    An exchange is always split into the same segments: the prompt up to its last visual token (or
    its first), the rest of the prompt, and then each reply token. The arithmetic is therefore
    identical, bit for bit, whether or not a segment was computed ahead.
    """

    def __init__(self, network: Any, decoder: Decoder) -> None:
        self._network, self._decoder = network, decoder
        self._segments: list[_Segment] = []
        penalty = network.generation_config.repetition_penalty or 1.0
        self._penalty = RepetitionPenaltyLogitsProcessor(penalty) if penalty != 1 else None

    @property
    def prefill_ms(self) -> float:
        """The time spent on the latest prompt's two segments, even if that was done ahead."""
        return sum(segment.duration_ms for segment in self._segments[:2])

    def generate(self, prompt: TokenizedPrompt, cancelled: CancelCheck) -> Iterator[int]:
        """Yield the reply's token ids lazily and without end; the caller stops."""
        return islice(self._run_segments(prompt, cancelled), 1, None)

    def prefill(self, prompt: TokenizedPrompt, reply_tokens: int, cancelled: CancelCheck) -> None:
        """Compute the first segment, and as many more as `reply_tokens` tokens need."""
        list(islice(self._run_segments(prompt, cancelled), 1 + reply_tokens))

    def _run_segments(self, prompt: TokenizedPrompt, cancelled: CancelCheck) -> Iterator[int]:
        """Yield the most likely token after each segment. The first is not part of the reply."""
        ids, image_id = list(prompt.ids), self._network.config.image_token_id
        first_visual, after_visuals = ids.index(image_id), len(ids) - ids[::-1].index(image_id)
        start, end = 0, first_visual if prompt.splits_before_views else after_visuals
        for index in count():
            key = (
                prompt.weights_id,
                prompt.visual_key if end > first_visual else None,
                *ids[start:end],
            )
            if index >= len(self._segments) or self._segments[index].key != key:
                raise_if_cancelled(cancelled)
                del self._segments[index:]
                started_s = time.perf_counter()
                token = self._predict(prompt, ids[:end], start)
                duration_ms = (time.perf_counter() - started_s) * 1000
                self._segments.append(_Segment(key, token, duration_ms))
            if index:
                ids.append(self._segments[index].next_token)
            yield self._segments[index].next_token
            start, end = end, len(ids)

    @torch.inference_mode()
    def _predict(self, prompt: TokenizedPrompt, ids: list[int], start: int) -> int:
        """Run `ids[start:]` through the decoder, and return the most likely next token."""
        network, position_ids = self._network, prompt.position_ids[:, start : len(ids)]
        all_ids = torch.tensor(ids, device=network.device)
        embeddings = network.get_input_embeddings()(all_ids[start:])
        is_visual = all_ids[start:] == network.config.image_token_id
        if start < len(prompt.ids) and network.config.image_token_id in ids[start:]:
            embeddings[is_visual] = prompt.visual_tokens
        if start >= len(prompt.ids):
            position_ids = prompt.position_ids[:, -1:] + len(ids) - len(prompt.ids)
        logits = self._decoder.forward(embeddings, start, position_ids).float()
        try:
            require_finite(logits)
        except NonFiniteLogitsError:
            self._segments.clear()
            self._decoder.clear()
            raise
        if self._penalty:
            logits = self._penalty(all_ids[None], logits[None])
        return int(prompt.logit_bias.apply(ids[len(prompt.ids) :], logits).argmax())
