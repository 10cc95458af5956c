"""The intent classifier: a small network on the sentence encoder's states.

It gives a sentence one of `LABELS`, and each of its words a `Role`.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file

from gaze_core.errors import InputError, one_line
from gaze_core.nlu.encoder import SentenceEncoder, encoder_folder
from gaze_core.nlu.labels import LABELS, Role

SHIPPED_WEIGHTS = Path(__file__).with_name("weights") / "intent.safetensors"
"""Made by `python -m gaze_lab.intent`; see docs/conversation.md."""


class Reading(NamedTuple):
    """The probability of each label, and the role of each word."""

    probabilities: dict[str, float]
    roles: list[Role]


def forward(weights: Mapping[str, Any], states: Any) -> tuple[Any, Any]:
    """The logits of sentences × labels, and of sentences × tokens × roles without the markers.

    `states` are the encoder's. These are NumPy arrays, or torch tensors during training.
    """
    hidden = (states @ weights["tokens"] + weights["tokens_bias"]).clip(0)
    peaks = ((hidden**4).mean(1) + 1e-6) ** 0.25  # A single "not" must count in a long sentence.
    labels = peaks @ weights["peaks"] + states.mean(1) @ weights["means"] + weights["labels_bias"]
    before, own, after = weights["neighbours"]
    context = hidden[:, :-2] @ before + hidden[:, 1:-1] @ own + hidden[:, 2:] @ after
    context = context + (peaks @ weights["sentence"])[:, None]
    return labels, context.clip(0) @ weights["roles"] + weights["roles_bias"]


def read_weights(path: Path) -> dict[str, NDArray[np.float32]]:
    try:
        weights = load_file(path)
    except (OSError, SafetensorError) as error:
        raise InputError(f"{path}: cannot read a classifier: {one_line(error)}") from None
    if len(weights.get("labels_bias", ())) != len(LABELS):
        raise InputError(f"{path} is no intent classifier of this release. Train it again.")
    return {name: values.astype(np.float32) for name, values in weights.items()}


class Classifier:
    def __init__(self, weights: Path) -> None:
        self._weights, self._encoder = read_weights(weights), _shared_encoder()

    def read(self, words: Sequence[str]) -> Reading:
        tokens = self._encoder.tokenize(words)
        (labels,), (by_token,) = forward(self._weights, self._encoder.encode([tokens]))
        by_word = np.zeros((len(words), len(Role)))
        np.add.at(by_word, np.array(tokens.words, int), by_token)
        odds = np.exp(labels - labels.max())
        probabilities = dict(zip(LABELS, (odds / odds.sum()).tolist(), strict=True))
        return Reading(probabilities, [*map(Role, by_word.argmax(1).tolist())])


_shared_encoder = cache(SentenceEncoder)


@cache
def load_classifier(path: str = "") -> Classifier:
    """The classifier in a file, or the one that ships."""
    return Classifier(_weights_file(path))


def fetch_classifier(path: str) -> None:
    """Check the file and download the encoder, without loading that. Or raise `InputError`."""
    read_weights(_weights_file(path))
    encoder_folder()


def _weights_file(path: str) -> Path:
    return Path(path).expanduser() if path else SHIPPED_WEIGHTS
