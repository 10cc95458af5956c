"""Greedy decoding through transformers' own `generate`, token by token and cancellably."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

import torch

from gaze_vlm.cancellation import CancelCheck, raise_if_cancelled
from gaze_vlm.engines.logit_bias import LogitBias
from gaze_vlm.engines.overflow import require_finite


@torch.inference_mode()
def generate_tokens(
    network: Any,
    inputs: Mapping[str, Any],
    max_new_tokens: int,
    add_token: Callable[[int], bool],
    cancelled: CancelCheck,
    logit_bias: LogitBias | None = None,
) -> None:
    """Call `add_token` with each token's id, until it returns False or the reply ends.

    `cancelled` is polled before each layer up to the first token. `add_token` can stop it later.
    """

    def process_logits(ids: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
        require_finite(logits)
        until_first_token.close()
        reply_ids = ids[0, inputs["input_ids"].shape[1] :].tolist()
        return logit_bias.apply(reply_ids, logits) if logit_bias else logits

    def should_stop(ids: torch.Tensor, *_: Any, **__: Any) -> torch.Tensor:
        return torch.tensor([not add_token(int(ids[0, -1]))], device=ids.device)

    with ExitStack() as until_first_token:
        until_first_token.enter_context(cancellable_layers(network, cancelled))
        network.generate(
            **inputs,
            max_new_tokens=max_new_tokens,
            do_sample=False,
            num_beams=1,
            disable_compile=True,  # Compiling would hold up the first question for minutes.
            logits_processor=[process_logits],
            stopping_criteria=[should_stop],
        )


@contextmanager
def cancellable_layers(network: torch.nn.Module, cancelled: CancelCheck) -> Iterator[None]:
    """Poll `cancelled` before each layer of the network's stacks of layers."""
    stacks = [module for module in network.modules() if isinstance(module, torch.nn.ModuleList)]
    with ExitStack() as hooks:
        for layer in (layer for stack in stacks for layer in stack if layer is not None):
            hook = layer.register_forward_pre_hook(lambda *_: raise_if_cancelled(cancelled))
            hooks.enter_context(hook)
        yield
