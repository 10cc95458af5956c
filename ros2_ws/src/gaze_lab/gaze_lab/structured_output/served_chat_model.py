"""A model on an OpenAI-compatible server."""

from dataclasses import dataclass
from time import sleep
from typing import Any

from gaze_core.errors import InputError, one_line
from gaze_core.inference.openai_api import (
    RETRYABLE_STATUSES,
    authorization_headers,
    describe_http_error,
)
from gaze_lab.structured_output.schema import (
    WARMER_EACH_TRY,
    Check,
    Filled,
    Form,
    UnfilledError,
    chat,
    read_reply,
)

_REQUESTS, _FIRST_WAIT_S, _LONGEST_WAIT_S = 5, 0.25, 60


@dataclass(frozen=True)
class ServedModel:
    """`role` begins the names of the user's settings, for errors. `most_tokens` 0 is no limit."""

    role: str
    url: str
    model: str
    key_variable: str
    timeout_s: float
    tries: int = 5
    most_tokens: int = 0

    def __post_init__(self) -> None:
        authorization_headers(self.role, self.key_variable)

    def fill(self, instructions: str, case: str, form: Form, check: Check = all) -> Filled:
        reply = ""
        for attempt in range(self.tries):
            reply = self._complete(
                chat(instructions, case, form), WARMER_EACH_TRY * min(attempt, 5)
            )
            if (filled := read_reply(reply, form)) and check(filled):
                return filled
        raise UnfilledError(reply[:200])

    def _complete(self, messages: list[dict[str, str]], temperature: float) -> str:
        import httpx

        url = self.url.rstrip("/") + "/chat/completions"
        body: dict[str, Any] = {
            "model": self.model,
            "messages": messages,
            "temperature": temperature,
        }
        if self.most_tokens:
            body["max_tokens"] = self.most_tokens
        headers = authorization_headers(self.role, self.key_variable)
        fault, asked_s = "", 0.0
        for attempt in range(_REQUESTS):
            sleep(max(_FIRST_WAIT_S * (2**attempt - 1), asked_s))
            asked_s = 0.0
            try:
                response = httpx.post(url, json=body, headers=headers, timeout=self.timeout_s)
                if response.is_success:
                    return str(response.json()["choices"][0]["message"]["content"])
            except (httpx.InvalidURL, httpx.UnsupportedProtocol):
                raise InputError(
                    f"{self.role}_url is '{self.url}', not an http(s) address."
                ) from None
            except httpx.HTTPError as error:
                fault = one_line(error)
            except (ValueError, LookupError, TypeError):
                fault = "its reply is not a chat completion"
            else:
                fault = describe_http_error(response)
                if response.status_code not in RETRYABLE_STATUSES:
                    break
                if (wait := response.headers.get("Retry-After", "")).isdecimal():
                    asked_s = min(int(wait), _LONGEST_WAIT_S)
        raise InputError(f"{url}: {fault}. The work so far is kept; run again to go on.")
