"""Steering how a reply begins, by adding to the logits of chosen token sequences."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch


@dataclass(frozen=True, slots=True)
class LogitBias:
    """Each of `sequences` is a possible start of the reply, with its entry in `biases`."""

    sequences: Sequence[list[int]] = ()
    biases: Sequence[float] = ()

    def apply(self, reply_ids: list[int], logits: torch.Tensor) -> torch.Tensor:
        """Bias each token that continues a sequence. A shared token takes the largest bias."""
        by_token: dict[int, float] = {}
        step = len(reply_ids)
        for sequence, bias in zip(self.sequences, self.biases, strict=True):
            if len(sequence) > step and sequence[:step] == reply_ids:
                by_token[sequence[step]] = max(bias, by_token.get(sequence[step], bias))
        if by_token:
            logits = logits.clone()
            logits[..., list(by_token)] += logits.new_tensor(list(by_token.values()))
        return logits
