"""A language model that fills in a form: on an OpenAI-compatible server, or in this process."""

import json
import os
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from gaze_core.errors import InputError, one_line
from gaze_core.hub import model_folder
from gaze_core.settings import Settings, setting

Form = Mapping[str, Sequence[str]]
"""Each field's name, and the values that it may take."""

_TRIES, _FIRST_WAIT_S = 5, 0.25
_PASSING_FAULTS = (408, 409, 429, 500, 502, 503, 504)


@dataclass(frozen=True)
class JudgeSettings(Settings):
    """Judge"""

    judges: str = setting(
        "none",
        "GazeVLM's comparison of two answers, GLARIFY's check of one's facts, or both.",
        choices=("none", "pairwise", "factual", "both"),
    )
    judge_model: str = setting(
        "", "The server's name for its model; without a server, a chat model's name or folder."
    )
    judge_url: str = setting("", "An OpenAI-compatible server, such as http://127.0.0.1:8000/v1.")
    judge_key_variable: str = setting("", "The environment variable that holds the server's key.")
    judge_timeout_s: float = setting(120.0, "Longest wait for one reply.", within=(0.1, 3600))

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.judges != "none" and not self.judge_model:
            raise InputError("A judge needs a judge_model.")


class UnfilledError(Exception):
    """The judge answered, but never with a valid form."""


class JudgeModel(Protocol):
    def fill(self, instructions: str, case: str, form: Form) -> dict[str, str]: ...


def load_judge(settings: JudgeSettings) -> JudgeModel:
    return ServedJudge(settings) if settings.judge_url else LocalJudge(settings.judge_model)


class ServedJudge:
    def __init__(self, settings: JudgeSettings) -> None:
        self._settings, self._headers = settings, {}
        if variable := settings.judge_key_variable:
            if not os.environ.get(variable):
                raise InputError(f"The judge's key should be in ${variable}, which is not set.")
            self._headers["Authorization"] = f"Bearer {os.environ[variable].strip()}"

    def fill(self, instructions: str, case: str, form: Form) -> dict[str, str]:
        reply = ""
        for attempt in range(_TRIES):
            # The same request would only bring the same mistake again.
            reply = self._complete(_chat(instructions, case, form), temperature=0.2 * attempt)
            if filled := _parsed(reply, form):
                return filled
        raise UnfilledError(reply[:200])

    def _complete(self, messages: list[dict[str, str]], temperature: float) -> str:
        import httpx

        settings = self._settings
        url = settings.judge_url.rstrip("/") + "/chat/completions"
        body = {"model": settings.judge_model, "messages": messages, "temperature": temperature}
        fault = ""
        for attempt in range(_TRIES):
            time.sleep(_FIRST_WAIT_S * (2**attempt - 1))
            try:
                response = httpx.post(
                    url, json=body, headers=self._headers, timeout=settings.judge_timeout_s
                )
                if response.is_success:
                    return str(response.json()["choices"][0]["message"]["content"])
            except (httpx.InvalidURL, httpx.UnsupportedProtocol):
                raise InputError(
                    f"judge_url is '{settings.judge_url}', not an http(s) address."
                ) from None
            except httpx.HTTPError as error:
                fault = one_line(error)
            except (ValueError, LookupError, TypeError):
                raise InputError(f"{url}: its reply is not a chat completion.") from None
            else:
                fault = f"HTTP {response.status_code} {' '.join(response.text.split())[:200]}"
                if response.status_code not in _PASSING_FAULTS:
                    break
        raise InputError(f"{url}: {fault}. Rows and verdicts so far are kept; run again to go on.")


class LocalJudge:
    """Small models do not keep to a format, so each field gets its likeliest allowed value."""

    def __init__(self, name: str) -> None:
        import transformers

        transformers.logging.disable_progress_bar()
        folder = model_folder(name)
        try:
            self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(folder)
            self._network: Any = transformers.AutoModelForCausalLM.from_pretrained(folder)
        except (OSError, ValueError) as error:
            raise InputError(f"Judge '{name}' cannot be loaded: {one_line(error)}") from None
        if not self._tokenizer.chat_template:
            raise InputError(f"Judge '{name}' is not a chat model.")
        from gaze_vlm.models import hardware
        from gaze_vlm.settings import ModelSettings

        self._network.to(
            hardware.choose_device(ModelSettings()), hardware.choose_dtype(ModelSettings())
        )

    def fill(self, instructions: str, case: str, form: Form) -> dict[str, str]:
        import torch
        import transformers

        def tokens(text: str, plain: bool = True) -> list[int]:
            encode = self._tokenizer.encode
            return list(encode(text, add_special_tokens=False, split_special_tokens=plain))

        chat = self._tokenizer.apply_chat_template(
            _chat(instructions, "\0", form), add_generation_prompt=True, tokenize=False
        )
        before, after = chat.split("\0")
        pending = tokens(before, plain=False) + tokens(case) + tokens(after + "{", plain=False)
        filled, past = {}, transformers.DynamicCache()
        for name, allowed in form.items():
            pending += tokens(f'"{name}": "')
            options = {value: tokens(value) + tokens('",') for value in allowed}
            chosen: list[int] = []
            while len(options) > 1:
                with torch.inference_mode():
                    ids = torch.tensor([pending], device=self._network.device)
                    step = self._network(ids, cache=past, logits_to_keep=1)
                scores = step.logits[0, -1].tolist()
                pending = [max((o[len(chosen)] for o in options.values()), key=scores.__getitem__)]
                chosen += pending
                options = {v: o for v, o in options.items() if o[: len(chosen)] == chosen}
            ((filled[name], spelt),) = options.items()
            pending += spelt[len(chosen) :] + tokens(" ")
        return filled


def _chat(instructions: str, case: str, form: Form) -> list[dict[str, str]]:
    fields = "\n".join(f'"{name}": one of {", ".join(values)}' for name, values in form.items())
    system = f"{instructions}\nReply with one JSON object that has exactly these fields:\n{fields}"
    return [{"role": "system", "content": system}, {"role": "user", "content": case}]


def _parsed(reply: str, form: Form) -> dict[str, str] | None:
    for candidate in reversed(re.findall(r"\{[^{}]*\}", reply)):
        try:
            fields = {k.lower(): str(v).strip().lower() for k, v in json.loads(candidate).items()}
        except ValueError:
            continue
        filled = {name: fields.get(name, "").removesuffix(".0") for name in form}
        if all(filled[name] in allowed for name, allowed in form.items()):
            return filled
    return None
