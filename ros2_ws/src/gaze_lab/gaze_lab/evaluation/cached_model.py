"""A local model whose replies are stored, so that an experiment never repeats an input."""

from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from gaze_core.files.digests import json_digest
from gaze_core.files.jsonl import JsonObject
from gaze_core.inference.hub import revision
from gaze_core.records import Answer, Query, Status
from gaze_lab.evaluation.results_store import ResultsStore
from gaze_vlm.answerer import answer
from gaze_vlm.methods import ModelInput
from gaze_vlm.preset import find_model
from gaze_vlm.settings import MethodSettings, ModelSettings

if TYPE_CHECKING:
    from gaze_lab.disk_token_cache import DiskTokenCache
    from gaze_lab.evaluation.flops import FlopCounter
    from gaze_vlm.models.local import LocalModel


class ModelFailedError(Exception):
    """The model did not answer. `outcome` has the failure code and its detail."""

    def __init__(self, outcome: Answer) -> None:
        self.outcome = outcome


class CachedModel:
    """Answers from the results store where it can. The weights load at the first cache miss."""

    def __init__(self, settings: ModelSettings) -> None:
        self._settings, self._files = settings, find_model(settings)
        self.preset, self.revision = self._files.preset, revision(self._files.folder)

    def reply(
        self,
        query: Query,
        model_input: ModelInput,
        method: MethodSettings,
        store: ResultsStore,
        private: bool,
    ) -> JsonObject:
        """Return the answer, token counts, FLOPs and timings from this input's first run.

        Nothing derived from a `private` input is written outside `store`. A failure raises
        `ModelFailedError`, and is not stored.
        """
        settings = self._settings
        engine = settings.precision, settings.encoder, settings.decoder, settings.device
        limits = method.max_new_tokens, method.max_sentences
        reasoning_limit = [method.max_reasoning_tokens] if model_input.reasons else []
        inputs = model_input.sha256(), *reasoning_limit
        system_prompt = filter(None, [self._files.preset.system_prompt])
        key = json_digest([self.revision, engine, limits, *inputs, *system_prompt])
        return store.get_or_compute(key, lambda: self._run(query, model_input, method, private))

    def _run(
        self, query: Query, model_input: ModelInput, method: MethodSettings, private: bool
    ) -> JsonObject:
        model, token_cache = self._loaded
        model.use_checkpoint(model_input.checkpoint)  # Now, so that the switch is not timed.
        # Every later checkpoint will see these same frames. Other views are not worth the space.
        is_keyframes = len(model_input.views) > 1 and not model_input.regions
        token_cache.use_disk = not private and (bool(model_input.checkpoint) or is_keyframes)
        outcome = answer(query, model, method, given=model_input)
        if outcome.status is not Status.ANSWERED:
            raise ModelFailedError(outcome)
        timings_ms = outcome.timings_ms
        # Work that an earlier reply left in the caches is still charged to this one.
        cached_ms = timings_ms["ahead_used"]
        shapes = [view.shape for view in model_input.views]
        return {
            "answer": outcome.text,
            **({"reasoning": outcome.reasoning} if model_input.reasons else {}),
            "visual_tokens": outcome.visual_tokens,
            "total_tokens": outcome.total_tokens,
            "generated_tokens": outcome.generated_tokens,
            "flops": self._flop_counter.to_first_token(shapes, outcome.total_tokens),
            "timings_ms": {
                "encode": timings_ms["encode"],
                "first_token": timings_ms["first_token"] + cached_ms,
                "total": timings_ms["total"] + cached_ms,
            },
        }

    @cached_property
    def _loaded(self) -> tuple["LocalModel", "DiskTokenCache"]:
        from gaze_lab.disk_token_cache import DiskTokenCache
        from gaze_vlm.models.local import LocalModel

        model = LocalModel(self._settings, self._files)
        model.warm_up()
        return model, DiskTokenCache.install(model)

    @cached_property
    def _flop_counter(self) -> "FlopCounter":
        from gaze_lab.evaluation.flops import FlopCounter

        model, _ = self._loaded
        return FlopCounter(model.network.config)


@lru_cache(1)
def cached_model(settings: ModelSettings) -> CachedModel:
    """Return the model for these settings. A process keeps only the latest one in memory."""
    return CachedModel(settings)
