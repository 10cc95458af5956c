"""What the answerer needs of a model."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from gaze_core.errors import InputError
from gaze_core.records import AudioChunk
from gaze_vlm.fitting import prepare_fitting
from gaze_vlm.glarify.checkpoint import Checkpoint, find_checkpoint
from gaze_vlm.methods import ModelInput
from gaze_vlm.preset import Preset, find_model, model_type
from gaze_vlm.settings import MethodSettings, ModelSettings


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

    def speak(self, given: ModelInput, answer: str) -> AudioChunk | None:
        """The answer that follows `given`, aloud; None from a model without a voice."""
        ...


def check_model(settings: ModelSettings, method: MethodSettings | None) -> Checkpoint | None:
    """Refuse what cannot work, before anything slow is loaded. It gives the method's checkpoint."""
    preset, _ = find_model(settings)
    hears = method and method.question_as == "audio"
    if (hears or settings.voice) and model_type(preset.source) != "qwen2_5_omni":
        wish = "question_as is 'audio'" if hears else "voice is set"
        raise InputError(f"{wish}, which needs Qwen2.5-Omni, but the model is {preset.source}.")
    if method and method.method == "glarify":
        return find_checkpoint(method.checkpoint, preset.source)
    if method and method.checkpoint:
        raise InputError(
            f"A checkpoint is for --method glarify, but the method is {method.method}."
        )
    return None


def load_model(
    settings: ModelSettings, warm: bool = True, method: MethodSettings | None = None
) -> Model:
    """The model that the settings name. Warming up is wasted on a single question.

    What `method` needs is loaded now, and not at the first question.
    """
    checkpoint = check_model(settings, method)
    from gaze_vlm.models.local import LocalModel

    model = LocalModel(settings)
    if warm:
        model.warm_up()
    model.adapt(checkpoint)
    if method:
        prepare_fitting(method)
    print(f"Model: {model.describe()}", file=sys.stderr)
    return model
