"""Structured output from a model on an OpenAI-compatible server."""

from dataclasses import dataclass
from functools import cache
from ssl import SSLContext
from time import sleep
from typing import Any

from gaze_core.errors import InputError, one_line
from gaze_core.inference.openai_api import (
    RETRYABLE_STATUSES,
    authorization_headers,
    describe_http_error,
)
from gaze_lab.structured_output.schema import (
    RETRY_TEMPERATURE_STEP,
    Fields,
    InvalidReplyError,
    Schema,
    Validator,
    chat_messages,
    parse_reply,
)

_MAX_REQUESTS, _BACKOFF_S, _MAX_RETRY_AFTER_S = 5, 0.25, 60


@dataclass(frozen=True)
class ServedChatModel:
    """A `StructuredModel` that asks for JSON in the prompt and retries invalid replies.

    `setting_prefix`, such as "judge", names the user's settings in error messages. `key_variable`
    is the environment variable with the API key. A `max_tokens` of 0 sets no limit.
    """

    setting_prefix: str
    url: str
    model: str
    key_variable: str
    timeout_s: float
    tries: int = 5
    max_tokens: int = 0

    def __post_init__(self) -> None:
        authorization_headers(self.setting_prefix, self.key_variable)

    def generate(
        self, instructions: str, message: str, schema: Schema, validate: Validator = all
    ) -> Fields:
        """See `StructuredModel.generate`. Raises `InputError` if the server keeps failing."""
        reply = ""
        for attempt in range(self.tries):
            reply = self._complete(
                chat_messages(instructions, message, schema),
                RETRY_TEMPERATURE_STEP * min(attempt, 5),
            )
            if (fields := parse_reply(reply, schema)) and validate(fields):
                return fields
        raise InvalidReplyError(reply[:200])

    def _complete(self, messages: list[dict[str, str]], temperature: float) -> str:
        """Request one completion, with exponential backoff after temporary failures."""
        import httpx

        url = self.url.rstrip("/") + "/chat/completions"
        body: dict[str, Any] = {
            "model": self.model,
            "messages": messages,
            "temperature": temperature,
        }
        if self.max_tokens:
            body["max_tokens"] = self.max_tokens
        headers = authorization_headers(self.setting_prefix, self.key_variable)
        last_error, retry_after_s = "", 0.0
        for attempt in range(_MAX_REQUESTS):
            sleep(max(_BACKOFF_S * (2**attempt - 1), retry_after_s))
            retry_after_s = 0.0
            try:
                response = httpx.post(
                    url, json=body, headers=headers, timeout=self.timeout_s, verify=_ssl_context()
                )
                if response.is_success:
                    return str(response.json()["choices"][0]["message"]["content"])
            except (httpx.InvalidURL, httpx.UnsupportedProtocol):
                raise InputError(
                    f"{self.setting_prefix}_url is '{self.url}', not an http(s) address."
                ) from None
            except httpx.HTTPError as error:
                last_error = one_line(error)
            except (ValueError, LookupError, TypeError):
                last_error = "the response is not a chat completion"
            else:
                last_error = describe_http_error(response)
                if response.status_code not in RETRYABLE_STATUSES:
                    break
                if (header := response.headers.get("Retry-After", "")).isdecimal():
                    retry_after_s = min(int(header), _MAX_RETRY_AFTER_S)
        raise InputError(f"{url}: {last_error}. Progress is saved; run again to resume.")


@cache
def _ssl_context() -> SSLContext:
    """httpx would otherwise load its certificates again for every request."""
    import httpx

    return httpx.create_ssl_context()
