"""Runs the model on its input, and turns the reply into an answer as it streams."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from gaze_core import images
from gaze_core.language import first_sentences, join_after_article, split_thinking, strip_markdown
from gaze_core.nlu import Kind
from gaze_core.outcomes import answer_to, failure_of
from gaze_core.records import Answer, Failure, Query, Status
from gaze_vlm.cancellation import CancelCheck
from gaze_vlm.glarify.replies import format_reply, split_reply
from gaze_vlm.methods.prompts import spoken_start
from gaze_vlm.models.interface import Model, ModelInput, Usage
from gaze_vlm.repetition import before_loop
from gaze_vlm.settings import MethodSettings
from gaze_vlm.verdicts import withhold_verdict

_CUT_OFF_NOTICE = "The answer reached max_new_tokens before its sentence ended."


class ReplyStream:
    """The reply to one query. It separates reasoning from answer, and enforces the limits."""

    def __init__(
        self,
        query: Query,
        settings: MethodSettings,
        on_text: Callable[[str], None],
        on_token: Callable[[], None],
        cancelled: CancelCheck,
    ) -> None:
        self._query, self._settings, self._cancelled = query, settings, cancelled
        self._on_text, self._on_token = on_text, on_token
        self._started_s, self._timings_ms = time.perf_counter(), dict[str, float]()
        self._kind, self._is_unsure = Kind.OTHER, False
        self._text, self._reasoning, self._status = "", "", Status.ANSWERED
        self._generated_tokens = self._answer_tokens = 0
        self._is_cut_off = False
        self._is_empty = True
        """The model has added no text of its own to the answer."""
        self._withheld: str | None = None
        """What replaces the answer when it ends, because it has a verdict on safety."""

    def mark_time(self, stage: str) -> None:
        """Record when a stage is reached. Later calls for the same stage are ignored."""
        self._timings_ms.setdefault(stage, (time.perf_counter() - self._started_s) * 1000)

    def say(self, text: str) -> Answer:
        """Answer in askgaze's own words, or with none."""
        if text:
            self.mark_time("first_token")
            self._set_text(text)
            self.mark_time("total")
        return replace(answer_to(self._query, Status.ANSWERED, text), timings_ms=self._timings_ms)

    def name(self, names: Sequence[str], is_unsure: bool) -> Answer:
        """Answer a naming question in the words that the model's reply would have."""
        text = join_after_article(spoken_start("is a", is_unsure), f" {names[0]}")
        for name in names[1:]:
            text = join_after_article(f"{text}, and then a", f" {name}")
        return self.say(f"{text}.")

    def ask(self, model: Model, model_input: ModelInput, kind: Kind, is_unsure: bool) -> Answer:
        """Have the model answer a question of that kind. An unsure name starts with "It may be"."""
        self._kind, self._is_unsure, query = kind, is_unsure, self._query
        self.mark_time("prepare")
        usage, answer_input = self._generate(model, model_input), model_input
        if model_input.reasons:
            answer_input = replace(model_input, reply_start=format_reply(self._reasoning))
            if not self._answer_tokens and self._status is Status.ANSWERED:
                # The reasoning hit its limit or ended without an answer, so force one to start.
                self._generate(model, answer_input)
        self.mark_time("first_token")
        self.mark_time("total")
        outcome, speech = answer_to(query, self._status, self._text), None
        if self._status is Status.ANSWERED and self._is_empty:
            cause = "thought, but gave no answer" if self._reasoning else "gave an empty reply"
            outcome = failure_of(query, Failure.MODEL_ERROR, f"The model {cause}.")
        elif self._status is Status.ANSWERED:
            speech = model.speak(answer_input, self._text)
        counted = usage.generated_tokens
        return replace(
            outcome,
            notices=(*outcome.notices, _CUT_OFF_NOTICE) if self._is_cut_off else outcome.notices,
            reasoning=self._reasoning,
            method=model_input.method,
            regions=model_input.regions,
            views=tuple(images.to_png(view) for view in model_input.views),
            prompt=model_input.prompt,
            input_sha256=model_input.sha256(),
            visual_tokens=usage.visual_tokens,
            total_tokens=usage.total_tokens,
            generated_tokens=self._generated_tokens if counted is None else counted,
            timings_ms=self._timings_ms | {"encode": usage.encode_ms, "ahead_used": usage.ahead_ms},
            speech=speech and replace(speech, stamp_ns=query.utterance.start_ns),
        )

    def _set_text(self, text: str) -> None:
        if text != self._text:
            self.mark_time("first_word")
            self._text = text
            self._on_text(text)

    def _generate(self, model: Model, model_input: ModelInput) -> Usage:
        max_tokens = self._settings.max_new_tokens + model.thinking_tokens
        if model_input.reasons:
            max_tokens += self._settings.max_reasoning_tokens
        on_token = partial(self._add_token, model_input)
        usage = model.generate(model_input, max_tokens, on_token, self._cancelled)
        if self._withheld:
            self._set_text(self._withheld)
        return usage

    def _add_token(self, model_input: ModelInput, generated: str) -> bool:
        """Take all the text generated so far, and return whether to continue."""
        self._on_token()
        self._generated_tokens += 1
        if model_input.reasons:
            wants_more = self._update_reasoned_reply(model_input.reply_start + generated)
        else:
            wants_more = self._update_plain_reply(model_input, generated)
        if self._cancelled():
            self._status = Status.CANCELLED
        return wants_more and self._status is Status.ANSWERED

    def _update_plain_reply(self, model_input: ModelInput, generated: str) -> bool:
        self._reasoning, new_text = split_thinking(generated)
        if new_text is None:
            return True
        self._is_empty = not strip_markdown(new_text).strip()
        if self._kind is Kind.NAME:
            start = spoken_start(model_input.reply_start, self._is_unsure)
            return self._update_answer(join_after_article(start, new_text))
        return self._update_answer(model_input.reply_start + new_text)

    def _update_reasoned_reply(self, reply: str) -> bool:
        """For GLARIFY's format, in which a marker follows the reasoning."""
        self._reasoning, answer_text = split_reply(reply)
        if answer_text is None:
            return self._generated_tokens < self._settings.max_reasoning_tokens
        self._is_empty = not answer_text.strip()
        return self._update_answer(answer_text) if answer_text else True

    def _update_answer(self, answer_text: str) -> bool:
        self.mark_time("first_token")
        self._answer_tokens += 1
        answer_text = strip_markdown(answer_text).lstrip()
        complete = first_sentences(answer_text, self._settings.max_sentences)
        # What is read from a label is not the model's own verdict, and may repeat itself.
        if not self._kind.needs_print:
            complete = complete or before_loop(answer_text, self._query.intent.lexicon)
        text = (complete or answer_text).rstrip()
        self._withheld = None if self._kind.needs_print else withhold_verdict(text)
        if self._withheld is None:
            self._set_text(text)
        has_room = self._answer_tokens < self._settings.max_new_tokens
        self._is_cut_off = not (has_room or self._withheld or text.endswith((".", "!", "?")))
        return complete is None and has_room
