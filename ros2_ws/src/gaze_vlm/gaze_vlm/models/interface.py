"""What the answerer needs of a model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from gaze_core.records import AudioChunk
from gaze_vlm.cancellation import CancelCheck, never
from gaze_vlm.methods import ModelInput
from gaze_vlm.preset import Preset


@dataclass(frozen=True, slots=True)
class Usage:
    """`ahead_ms` is the work towards the first token that was found already done."""

    visual_tokens: int
    total_tokens: int
    encode_ms: float
    ahead_ms: float = 0.0


class Model(Protocol):
    preset: Preset
    revision: str

    def describe(self) -> str: ...

    def prepare(self, given: ModelInput, tokens: int, dropped: CancelCheck) -> None:
        """Read the views now, and work out so many tokens, so that `generate` need not.

        It never changes what `generate` gives.
        """
        ...

    def generate(
        self,
        given: ModelInput,
        max_new_tokens: int,
        on_token: Callable[[str], bool],
        dropped: CancelCheck = never,
    ) -> Usage:
        """Call `on_token` with all the text generated so far, until it returns False.

        Like `prepare`, it raises `DroppedError` if it is dropped in the middle of long work.
        """
        ...

    def speak(self, given: ModelInput, answer: str) -> AudioChunk | None:
        """The answer that follows `given`, aloud; None from a model without a voice."""
        ...
