"""What the answerer needs of a model."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from gaze_vlm.methods import ModelInput
from gaze_vlm.preset import Preset, find_model
from gaze_vlm.settings import ModelSettings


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


def load_model(settings: ModelSettings, warm: bool = True) -> Model:
    """The model that the settings name. Warming up is wasted on a single question."""
    find_model(settings)  # A wrong name is refused before the slow import.
    from gaze_vlm.models.local import LocalModel

    model = LocalModel(settings)
    if warm:
        model.warm_up()
    print(f"Model: {model.describe()}", file=sys.stderr)
    return model
