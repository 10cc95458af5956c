"""A model's own answers about a named thing, so that training on gaze does not erase them."""

from functools import cached_property
from pathlib import Path
from typing import Any

from gaze_core import images
from gaze_core.files.digests import json_digest
from gaze_core.inference.hub import revision
from gaze_core.language import first_sentences
from gaze_core.records import Pixels
from gaze_lab.evaluation.results_store import ResultsStore
from gaze_vlm.methods import ModelInput
from gaze_vlm.preset import find_model
from gaze_vlm.settings import ModelSettings
from gaze_vlm.views import sized

_MOST_TOKENS = 28


class Teacher:
    """Its replies are kept in the training set's folder, so a run that is cut short goes on."""

    def __init__(self, settings: ModelSettings, folder: Path) -> None:
        self._settings, self._store = settings, ResultsStore(folder)
        self._preset, weights = find_model(self._settings)
        self._revision = revision(weights)

    def answer(self, pixels: Pixels, question: str) -> str:
        """One whole sentence, or nothing."""
        # Through JPEG, as the wearer's frame is, so that training finds it encoded already.
        view = sized(images.decode(images.frame_from_rgb(0, pixels).data), self._preset)
        given = ModelInput("full", (view,), (), question)
        key = json_digest([self._revision, given.sha256()])
        return str(self._store.get_or_compute(key, lambda: {"answer": self._ask(given)})["answer"])

    def _ask(self, given: ModelInput) -> str:
        said = [""]

        def on_token(text: str) -> bool:
            said.append(text.strip())
            return not first_sentences(f"{text} ", 1)

        self._model.generate(given, _MOST_TOKENS, on_token)
        return first_sentences(f"{said[-1]} ", 1) or ""

    @cached_property
    def _model(self) -> Any:
        from gaze_lab.disk_token_cache import DiskTokenCache
        from gaze_vlm.models.local import LocalModel

        model = LocalModel(self._settings)
        model.view_tokens = DiskTokenCache(model)
        return model
