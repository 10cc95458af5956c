"""A model for experiments. It is never asked the same thing twice."""

import time
from collections import OrderedDict
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

from gaze_core.hub import revision
from gaze_core.records import Answer, Pixels, Query, Status
from gaze_lab.evaluation.experiment import digest
from gaze_lab.evaluation.store import Row, Store
from gaze_vlm.answerer import answer
from gaze_vlm.methods import ModelInput
from gaze_vlm.preset import find_model
from gaze_vlm.settings import MethodSettings, ModelSettings

_REMEMBERED_VIEWS = 32


class ModelFailedError(Exception):
    def __init__(self, outcome: Answer) -> None:
        self.outcome = outcome


class Respondent:
    """Its weights load only when a question comes that has no stored reply."""

    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self.preset, folder = find_model(settings)
        self.revision = revision(folder)
        self._encoded: OrderedDict[str, tuple[Any, float]] = OrderedDict()
        self._saved_ms, self._keeps_tokens = 0.0, False

    def reply(self, query: Query, given: ModelInput, method: MethodSettings, store: Store) -> Row:
        """The text, tokens, FLOPs and timings of the one time that this input was put."""
        how = self._settings.precision, self._settings.encoder, self._settings.device
        limits = method.max_new_tokens, method.max_sentences
        thinking = [method.max_reasoning_tokens] * given.reasons
        key = digest([self.revision, how, limits, given.sha256(), *thinking])
        return store.once(key, lambda: self._ask(query, given, method))

    def _ask(self, query: Query, given: ModelInput, method: MethodSettings) -> Row:
        model, self._saved_ms = self._model, 0.0
        model.adapt(given.checkpoint)
        # Every later checkpoint will be shown these frames. Other views are not worth the disk.
        self._keeps_tokens = given.method == "glarify" or (
            len(given.views) > 1 and not given.regions
        )
        outcome = answer(query, model, method, given=given)
        if outcome.status is not Status.ANSWERED:
            raise ModelFailedError(outcome)
        stages = ("encode", "first_token", "total")
        shapes = [view.shape for view in given.views]
        return {
            "answer": outcome.text,
            **({"reasoning": outcome.reasoning} if given.reasons else {}),
            "visual_tokens": outcome.visual_tokens,
            "total_tokens": outcome.total_tokens,
            "generated_tokens": outcome.generated_tokens,
            "flops": self._flops.to_first_token(shapes, outcome.total_tokens),
            "timings_ms": {name: outcome.timings_ms[name] + self._saved_ms for name in stages},
        }

    @cached_property
    def _model(self) -> Any:
        from gaze_lab.stored_tokens import StoredTokens
        from gaze_vlm.models.local import LocalModel

        model: Any = LocalModel(self._settings)
        model.warm_up()
        self._tokens, model.family.encode = StoredTokens(model), self._encode
        return model

    @cached_property
    def _flops(self) -> Any:
        from gaze_lab.evaluation.flops import FlopCounter

        return FlopCounter(self._model.network.config)

    def _encode(self, _: Any, views: Sequence[Pixels]) -> list[Any]:
        """A view under several prompts is encoded once. Each reply is still charged its time."""
        from gaze_lab.stored_tokens import view_key

        started, found = time.perf_counter(), []
        for view in views:
            if (key := view_key(view)) not in self._encoded:
                encode = self._tokens.of if self._keeps_tokens else self._tokens.afresh
                self._encoded[key] = encode(view)
            found.append(self._encoded[key])
        self._saved_ms += sum(ms for _, ms in found) - (time.perf_counter() - started) * 1000
        while len(self._encoded) > _REMEMBERED_VIEWS:
            self._encoded.popitem(last=False)
        return [tokens for tokens, _ in found]


@lru_cache(1)
def respondent(settings: ModelSettings) -> Respondent:
    """One model at a time stays in a process's memory."""
    return Respondent(settings)
