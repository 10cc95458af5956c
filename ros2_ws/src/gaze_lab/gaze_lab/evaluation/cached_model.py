"""A model for experiments. It is never asked the same thing twice."""

from functools import cached_property, lru_cache
from typing import Any

from gaze_core.files.digests import json_digest
from gaze_core.files.jsonl import JsonObject
from gaze_core.inference.hub import revision
from gaze_core.records import Answer, Query, Status
from gaze_lab.evaluation.results_store import ResultsStore
from gaze_vlm.answerer import answer
from gaze_vlm.methods import ModelInput
from gaze_vlm.preset import find_model
from gaze_vlm.settings import MethodSettings, ModelSettings


class ModelFailedError(Exception):
    def __init__(self, outcome: Answer) -> None:
        self.outcome = outcome


class Respondent:
    """Its weights load only when a question comes that has no stored reply."""

    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self.preset, folder = find_model(settings)
        self.revision = revision(folder)

    def reply(
        self,
        query: Query,
        given: ModelInput,
        method: MethodSettings,
        store: ResultsStore,
        private: bool,
    ) -> JsonObject:
        """The text, tokens, FLOPs and timings of the one time that this input was put.

        Nothing of a `private` input is kept outside the store.
        """
        chosen = self._settings
        how = chosen.precision, chosen.encoder, chosen.decoder, chosen.device
        limits = method.max_new_tokens, method.max_sentences
        thinking = [method.max_reasoning_tokens] * given.reasons
        key = json_digest([self.revision, how, limits, given.sha256(), *thinking])
        return store.get_or_compute(key, lambda: self._ask(query, given, method, private))

    def _ask(
        self, query: Query, given: ModelInput, method: MethodSettings, private: bool
    ) -> JsonObject:
        model = self._model
        model.adapt(given.checkpoint)
        # Every later checkpoint will be shown these frames. Other views are not worth the disk.
        model.view_tokens.keeps = not private and (
            given.method == "glarify" or (len(given.views) > 1 and not given.regions)
        )
        outcome = answer(query, model, method, given=given)
        if outcome.status is not Status.ANSWERED:
            raise ModelFailedError(outcome)
        # What an earlier reply left ready is still charged to this one.
        took_ms = outcome.timings_ms
        charged_ms = {s: took_ms[s] + took_ms["ahead_used"] for s in ("first_token", "total")}
        shapes = [view.shape for view in given.views]
        return {
            "answer": outcome.text,
            **({"reasoning": outcome.reasoning} if given.reasons else {}),
            "visual_tokens": outcome.visual_tokens,
            "total_tokens": outcome.total_tokens,
            "generated_tokens": outcome.generated_tokens,
            "flops": self._flops.to_first_token(shapes, outcome.total_tokens),
            "timings_ms": {"encode": took_ms["encode"], **charged_ms},
        }

    @cached_property
    def _model(self) -> Any:
        from gaze_lab.disk_token_cache import DiskTokenCache
        from gaze_vlm.models.local import LocalModel

        model = LocalModel(self._settings)
        model.warm_up()
        model.view_tokens = DiskTokenCache(model)
        return model

    @cached_property
    def _flops(self) -> Any:
        from gaze_lab.evaluation.flops import FlopCounter

        return FlopCounter(self._model.network.config)


@lru_cache(1)
def respondent(settings: ModelSettings) -> Respondent:
    """One model at a time stays in a process's memory."""
    return Respondent(settings)
