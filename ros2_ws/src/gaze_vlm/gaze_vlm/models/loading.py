"""From settings to a model that is ready."""

import sys

from gaze_core.errors import InputError
from gaze_vlm.glarify.checkpoint import Checkpoint, find_checkpoint
from gaze_vlm.grounding.regions import prepare_fitting
from gaze_vlm.models.interface import Model
from gaze_vlm.preset import find_model, model_type
from gaze_vlm.settings import MethodSettings, ModelSettings, ServerSettings


def check_model(
    settings: ModelSettings, method: MethodSettings | None, server: ServerSettings | None = None
) -> Checkpoint | None:
    """Refuse what cannot work, before anything slow is loaded. It gives the method's checkpoint."""
    if server and server.server_url:
        _served_model(settings, method, server)
        return None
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
    settings: ModelSettings,
    warm: bool = True,
    method: MethodSettings | None = None,
    server: ServerSettings | None = None,
) -> Model:
    """The model that the settings name. Warming up is wasted on a single question.

    What `method` needs is loaded now, and not at the first question.
    """
    if server and server.server_url:
        model = _served_model(settings, method, server)
    else:
        model = _local_model(settings, check_model(settings, method), warm)
    if method:
        prepare_fitting(method, settings, warm)
    print(f"Model: {model.describe()}", file=sys.stderr)
    return model


def _local_model(settings: ModelSettings, checkpoint: Checkpoint | None, warm: bool) -> Model:
    from gaze_vlm.models.local import LocalModel

    model = LocalModel(settings)
    model.adapt(checkpoint)
    if warm:
        model.warm_up()
    return model


def _served_model(
    settings: ModelSettings, method: MethodSettings | None, server: ServerSettings
) -> Model:
    from gaze_vlm.models.openai_server import OpenAIServerModel

    if method and (method.method == "glarify" or method.checkpoint):
        raise InputError(
            "GLARIFY cannot run on a server: it adds its heatmaps inside the model, which a "
            "server's API does not reach. Leave out --server-url, or choose another --method."
        )
    if settings.voice or (method and method.question_as == "audio"):
        raise InputError("A server is sent no sound, and gives none. Leave out --server-url.")
    return OpenAIServerModel(settings, server)
