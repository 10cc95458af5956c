"""Choosing a back end from the settings, and loading its model."""

import sys
from dataclasses import replace

from gaze_core.errors import InputError
from gaze_vlm.methods import create_method
from gaze_vlm.models.backends import Backend, InProcessBackend, NoModelBackend, audio_request
from gaze_vlm.models.interface import Model
from gaze_vlm.preset import TUNED_FAMILIES, find_preset, has_tuned_engines
from gaze_vlm.registries import BACKENDS
from gaze_vlm.settings import (
    NO_MODEL,
    PROMPT_SETTINGS,
    MethodSettings,
    ModelSettings,
    ServerSettings,
)


def load_model(
    settings: ModelSettings,
    warm: bool = True,
    method: MethodSettings | None = None,
    server: ServerSettings | None = None,
) -> Model:
    """Load the model that the settings name, and describe it on stderr.

    Args:
        warm: Pay the first-call costs now. That is wasted if only one question follows.
        method: If given, its checkpoint and segmenter load now and not at the first question.
        server: Where to send questions, if the model runs on a server.

    Raises:
        InputError: The settings cannot work together, or the model cannot be loaded.
    """
    backend = create_backend(settings, method, server)
    model = backend.load(warm)
    model.preset = backend.adapt_preset(model.preset)
    if backend.method:
        backend.method.prepare(settings, warm)
    print(f"Model: {model.describe()}", file=sys.stderr)
    return model


def reuse_model(model: Model, loaded_for: ModelSettings, backend: Backend) -> bool:
    """Give a loaded model the back end's method and wording, if nothing else differs.

    Returns False, and changes nothing, if the back end must load a model of its own.
    """
    wording = {name: getattr(backend.settings, name) for name in PROMPT_SETTINGS}
    if (
        not isinstance(backend, InProcessBackend)
        or replace(loaded_for, **wording) != backend.settings
    ):
        return False
    model.preset = backend.adapt_preset(backend.files.preset)
    if backend.method:
        backend.method.prepare(backend.settings, warm=True)
    return True


def check_model(
    settings: ModelSettings, method: MethodSettings | None, server: ServerSettings | None = None
) -> None:
    """Raise `InputError` if the settings cannot work. Weights are downloaded, but not loaded."""
    create_backend(settings, method, server)


def require_local_backend(settings: ModelSettings, command: str) -> None:
    """Refuse other back ends and families, for a command that works inside the network."""
    if settings.backend not in ("auto", "local"):
        raise InputError(
            f"backend is '{settings.backend}', but askgaze {command} runs only local models."
        )
    if not has_tuned_engines(source := find_preset(settings).source):
        raise InputError(f"The model is {source}, but askgaze {command} is for {TUNED_FAMILIES}.")


def create_backend(
    settings: ModelSettings, method_settings: MethodSettings | None, server: ServerSettings | None
) -> Backend:
    """Check the settings, and return the back end that they choose. It has loaded nothing yet."""
    server = server or ServerSettings()
    name = _backend_name(settings, server)
    backend_class = NoModelBackend if settings.model == NO_MODEL else BACKENDS.load(name)
    if not (isinstance(backend_class, type) and issubclass(backend_class, Backend)):
        raise InputError(
            f"The plugin '{name}' is not a subclass of gaze_vlm.models.backends.Backend."
        )

    method = create_method(method_settings) if method_settings else None
    advice = "Use the local back end, " + (
        f"which is for {TUNED_FAMILIES}" if name == "transformers" else "without --server-url"
    )
    if method and method.settings.checkpoint and not method.takes_checkpoint:
        raise InputError(
            f"A checkpoint is for --method glarify, but the method is {method.settings.method}."
        )
    if method and method.takes_checkpoint and not backend_class.supports_checkpoints:
        raise InputError(
            f"Method {method.settings.method} cannot run on the {name} back end, because its "
            f"checkpoint is applied inside the model. {advice}, or choose another --method."
        )
    if (request := audio_request(settings, method)) and not backend_class.supports_audio:
        raise InputError(f"{request}, but the {name} back end handles no audio. {advice}.")
    return backend_class(settings, server, method)


def _backend_name(settings: ModelSettings, server: ServerSettings) -> str:
    if settings.backend == "auto" and server.server_url:
        return "server"
    if settings.backend not in ("auto", "local") or server.server_url:
        return settings.backend
    is_tuned = settings.model == NO_MODEL or has_tuned_engines(find_preset(settings).source)
    return "local" if is_tuned else "transformers"
