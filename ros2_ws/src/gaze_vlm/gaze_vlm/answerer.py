"""One query through a method and a model. The VLM node and the offline pipeline both call this."""

import re
import time
from collections.abc import Callable
from dataclasses import replace

from gaze_core import images
from gaze_core.errors import InputError, one_line
from gaze_core.outcomes import answer_to, failure_of, unanswerable
from gaze_core.records import Answer, Failure, Query, Status
from gaze_vlm.methods import ModelInput, model_input
from gaze_vlm.models.interface import Model
from gaze_vlm.settings import MethodSettings

# A full stop after an initial, a title or a list's number ends no sentence.
_NOT_AFTER = (r"\b[A-Z]", r"\b(?:Dr|Mr|Ms|St|Mt|vs)", r"\bMrs", r"\b(?:e\.g|i\.e)", r"^\d")
_SENTENCE_END = re.compile(
    "".join(f"(?<!{start})" for start in _NOT_AFTER) + r"[.!?][\"”]?(?=\s)", re.MULTILINE
)


def answer(
    query: Query,
    model: Model,
    settings: MethodSettings,
    on_text: Callable[[str], None] = lambda _: None,
    cancelled: Callable[[], bool] = lambda: False,
    *,
    given: ModelInput | None = None,
) -> Answer:
    """The query's one outcome. `on_text` gets the answer so far, each time it grows.

    `given` is the model's input, for a caller that has made it already.
    """
    try:
        outcome = unanswerable(query) or _generate(
            query, given, model, settings, on_text, cancelled
        )
    except InputError as error:
        outcome = failure_of(query, Failure.BAD_QUERY, str(error))
    except (RuntimeError, MemoryError, ValueError) as error:
        outcome = failure_of(query, Failure.MODEL_ERROR, one_line(error))
    method = outcome.method or settings.method
    return replace(outcome, method=method, model=model.preset.source, model_revision=model.revision)


def first_sentences(text: str, count: int) -> str | None:
    """The first `count` sentences, once more text follows them; None until then."""
    ends = list(_SENTENCE_END.finditer(text))
    return text[: ends[count - 1].end()] if 0 < count <= len(ends) else None


def _generate(
    query: Query,
    given: ModelInput | None,
    model: Model,
    settings: MethodSettings,
    on_text: Callable[[str], None],
    cancelled: Callable[[], bool],
) -> Answer:
    if cancelled():
        return answer_to(query, Status.CANCELLED)
    started = time.perf_counter()

    def elapsed_ms() -> float:
        return (time.perf_counter() - started) * 1000

    given = given or model_input(query, settings, model.preset)
    reply_start = given.reply_start
    timings_ms = {"prepare": elapsed_ms()}
    text, tokens, status = "", 0, Status.ANSWERED

    def on_token(generated: str) -> bool:
        nonlocal text, tokens, status
        timings_ms.setdefault("first_token", elapsed_ms())
        tokens += 1
        reply = (reply_start + generated).lstrip()
        complete = first_sentences(reply, settings.max_sentences)
        if (longer := (complete or reply).rstrip()) != text:
            text = longer
            on_text(text)
        if cancelled():
            status = Status.CANCELLED
        return complete is None and status == Status.ANSWERED

    usage = model.generate(given, settings.max_new_tokens, on_token)
    timings_ms |= {"encode": usage.encode_ms, "total": elapsed_ms()}
    return replace(
        answer_to(query, status, text),
        method=given.method,
        regions=given.regions,
        views=tuple(images.to_png(view) for view in given.views),
        prompt=given.prompt,
        input_sha256=given.sha256(),
        visual_tokens=usage.visual_tokens,
        total_tokens=usage.total_tokens,
        generated_tokens=tokens,
        timings_ms=timings_ms,
    )
