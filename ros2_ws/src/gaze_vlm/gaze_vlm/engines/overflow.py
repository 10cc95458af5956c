"""Detecting a numerical overflow, which would otherwise be decoded as token 0 again and again."""

import torch


class NonFiniteLogitsError(RuntimeError):
    """The network's output holds NaN or infinity."""


def require_finite(logits: torch.Tensor) -> None:
    """Only the largest logit is tested: suppressed tokens are -inf, and NaN carries through."""
    if not logits.max().isfinite():
        raise NonFiniteLogitsError(
            "The model's logits are not finite, probably from an overflow. "
            "Try --precision bfloat16 or float32."
        )
