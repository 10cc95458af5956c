"""What the answerer needs of a model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from gaze_vlm.methods import ModelInput
from gaze_vlm.preset import Preset


@dataclass(frozen=True, slots=True)
class Usage:
    visual_tokens: int
    total_tokens: int
    encode_ms: float


class Model(Protocol):
    preset: Preset
    revision: str

    def generate(
        self, given: ModelInput, max_new_tokens: int, on_token: Callable[[str], bool]
    ) -> Usage:
        """Call `on_token` with all the text generated so far, until it returns False."""
        ...
