"""A language model's cache, filled a piece at a time, so that no piece is read twice."""

import time
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import count, islice
from typing import Any, Protocol

import torch
from transformers import RepetitionPenaltyLogitsProcessor

from gaze_vlm.cancellation import CancelCheck, check

CAPACITY = 2048
"""Tokens that a cache holds. A longer exchange goes through transformers' own loop."""


class Decoder(Protocol):
    def read(self, embeddings: torch.Tensor, start: int, positions: torch.Tensor) -> torch.Tensor:
        """Put tokens in the cache from place `start`. It gives the next token's logits."""
        ...


@dataclass(frozen=True, slots=True, eq=False)
class Prompt:
    """`sight` names all that the visual tokens depend on. `positions` is axes × tokens."""

    ids: list[int]
    sight: Hashable
    visual_tokens: torch.Tensor
    positions: torch.Tensor


@dataclass(frozen=True, slots=True)
class _Piece:
    key: Hashable
    next_token: int
    took_ms: float


class PrefixKVCache:
    """An exchange is always cut into the same pieces: its views, its words, and each new token.

    So the arithmetic is the same, to the bit, whether a piece was read ahead of time or not.
    """

    def __init__(self, network: Any, decoder: Decoder) -> None:
        self._network, self._decoder = network, decoder
        self._pieces: list[_Piece] = []
        penalty = network.generation_config.repetition_penalty or 1.0
        self._penalty = RepetitionPenaltyLogitsProcessor(penalty) if penalty != 1 else None

    @property
    def prompt_ms(self) -> float:
        """What the last prompt took to read, whenever that was."""
        return sum(piece.took_ms for piece in self._pieces[:2])

    def reply(self, prompt: Prompt, dropped: CancelCheck) -> Iterator[int]:
        """The likeliest tokens. Each is worked out only when it is asked for."""
        return islice(self._after_each_piece(prompt, dropped), 1, None)

    def read_ahead(self, prompt: Prompt, tokens: int, dropped: CancelCheck) -> None:
        """The views, and as much more as gives so many tokens."""
        list(islice(self._after_each_piece(prompt, dropped), 1 + tokens))

    def _after_each_piece(self, prompt: Prompt, dropped: CancelCheck) -> Iterator[int]:
        ids, image = list(prompt.ids), self._network.config.image_token_id
        start, end = 0, len(ids) - ids[::-1].index(image)
        for number in count():
            key = (prompt.sight, *ids[start:end])
            if number >= len(self._pieces) or self._pieces[number].key != key:
                check(dropped)
                del self._pieces[number:]
                started = time.perf_counter()
                token = self._read(prompt, ids[:end], start)
                self._pieces.append(_Piece(key, token, (time.perf_counter() - started) * 1000))
            if number:
                ids.append(self._pieces[number].next_token)
            yield self._pieces[number].next_token
            start, end = end, len(ids)

    @torch.inference_mode()
    def _read(self, prompt: Prompt, ids: list[int], start: int) -> int:
        network, positions = self._network, prompt.positions[:, start : len(ids)]
        all_ids = torch.tensor(ids, device=network.device)
        embeddings = network.get_input_embeddings()(all_ids[start:])
        if not start:
            embeddings[all_ids == network.config.image_token_id] = prompt.visual_tokens
        if start >= len(prompt.ids):
            positions = prompt.positions[:, -1:] + len(ids) - len(prompt.ids)
        logits = self._decoder.read(embeddings, start, positions).float()
        if self._penalty:
            logits = self._penalty(all_ids[None], logits[None])
        return int(logits.argmax())
