"""One query through a method and a model. The VLM node and the offline pipeline both call this."""

import time
from collections.abc import Callable
from dataclasses import replace

from gaze_core import images
from gaze_core.errors import InputError, one_line
from gaze_core.language import first_sentences
from gaze_core.outcomes import answer_to, failure_of, unanswerable
from gaze_core.records import Answer, Failure, Query, Status
from gaze_vlm.cancellation import WorkCancelledError
from gaze_vlm.glarify.replies import format_reply, split_reply
from gaze_vlm.methods import ModelInput, model_input
from gaze_vlm.models.interface import Model, Usage
from gaze_vlm.settings import MethodSettings


def answer(
    query: Query,
    model: Model,
    settings: MethodSettings,
    on_text: Callable[[str], None] = lambda _: None,
    cancelled: Callable[[], bool] = lambda: False,
    *,
    given: ModelInput | None = None,
    on_token: Callable[[], None] = lambda: None,
) -> Answer:
    """The query's one outcome. `on_text` gets the answer so far, each time it grows.

    `given` is the model's input, for a caller that has made it already. `on_token` is called for
    each token, of reasoning too.
    """
    try:
        if cancelled():
            raise WorkCancelledError
        reply = _Reply(settings, on_text, on_token, cancelled)
        outcome = unanswerable(query) or _generate(query, given, model, settings, reply)
    except WorkCancelledError:
        outcome = answer_to(query, Status.CANCELLED)
    except TimeoutError as error:
        outcome = failure_of(query, Failure.TIMEOUT, str(error))
    except InputError as error:
        outcome = failure_of(query, Failure.BAD_QUERY, str(error))
    except (RuntimeError, MemoryError, ValueError) as error:
        outcome = failure_of(query, Failure.MODEL_ERROR, one_line(error))
    method = outcome.method or settings.method
    return replace(outcome, method=method, model=model.preset.source, model_revision=model.revision)


def _generate(
    query: Query,
    given: ModelInput | None,
    model: Model,
    settings: MethodSettings,
    reply: "_Reply",
) -> Answer:
    given = given or model_input(query, settings, model.preset)
    reply.note("prepare")
    usage = reply.generate(model, given)
    answering = (
        replace(given, reply_start=format_reply(reply.reasoning)) if given.reasons else given
    )
    if given.reasons and not reply.answer_tokens and reply.status is Status.ANSWERED:
        reply.generate(model, answering)  # Its reasoning ran on, or ended with no answer.
    reply.note("first_token")
    reply.note("total")
    speech = model.speak(answering, reply.text) if reply.status is Status.ANSWERED else None
    return replace(
        answer_to(query, reply.status, reply.text),
        reasoning=reply.reasoning,
        method=given.method,
        regions=given.regions,
        views=tuple(images.to_png(view) for view in given.views),
        prompt=given.prompt,
        input_sha256=given.sha256(),
        visual_tokens=usage.visual_tokens,
        total_tokens=usage.total_tokens,
        generated_tokens=reply.tokens,
        timings_ms=reply.timings_ms | {"encode": usage.encode_ms, "ahead_used": usage.ahead_ms},
        speech=speech and replace(speech, stamp_ns=query.utterance.start_ns),
    )


class _Reply:
    """A reply as it grows. Reasoning is kept apart, and is never passed to `on_text`."""

    def __init__(
        self,
        settings: MethodSettings,
        on_text: Callable[[str], None],
        on_token: Callable[[], None],
        cancelled: Callable[[], bool],
    ) -> None:
        self._settings, self._on_text, self._cancelled = settings, on_text, cancelled
        self._on_token = on_token
        self._started = time.perf_counter()
        self.text, self.reasoning, self.status = "", "", Status.ANSWERED
        self.tokens = self.answer_tokens = 0
        self.timings_ms: dict[str, float] = {}

    def note(self, stage: str) -> None:
        """When a stage was first reached."""
        self.timings_ms.setdefault(stage, (time.perf_counter() - self._started) * 1000)

    def generate(self, model: Model, given: ModelInput) -> Usage:
        def on_token(generated: str) -> bool:
            self._on_token()
            self.tokens += 1
            answer: str | None = given.reply_start + generated
            if given.reasons:
                self.reasoning, answer = split_reply(given.reply_start + generated)
            if given.reasons and not answer:
                goes_on = answer == "" or self.tokens < self._settings.max_reasoning_tokens
            else:
                goes_on = self._grow((answer or "").lstrip())
            if self._cancelled():
                self.status = Status.CANCELLED
            return goes_on and self.status is Status.ANSWERED

        for_reasoning = self._settings.max_reasoning_tokens * given.reasons
        most = for_reasoning + self._settings.max_new_tokens
        return model.generate(given, most, on_token, self._cancelled)

    def _grow(self, answer: str) -> bool:
        self.note("first_token")
        self.answer_tokens += 1
        complete = first_sentences(answer, self._settings.max_sentences)
        if (longer := (complete or answer).rstrip()) != self.text:
            self.text = longer
            self._on_text(longer)
        return complete is None and self.answer_tokens < self._settings.max_new_tokens
