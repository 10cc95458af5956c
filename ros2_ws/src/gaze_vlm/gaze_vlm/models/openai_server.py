"""A model on an OpenAI-compatible server, such as vLLM or llama.cpp, that many rigs can share."""

import asyncio
import base64
import json
import re
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from typing import Any

import httpx

from gaze_core import images
from gaze_core.errors import InputError, one_line
from gaze_core.inference.openai_api import authorization_headers, describe_http_error
from gaze_vlm.cancellation import CancelCheck, not_cancelled, raise_if_cancelled
from gaze_vlm.models.interface import Model, ModelInput, Usage
from gaze_vlm.preset import PRESETS, Preset, find_preset, read_preset, with_prompts
from gaze_vlm.settings import ModelSettings, ServerSettings

_CANCEL_POLL_S = 0.02


class OpenAIServerModel(Model):
    """Streams chat completions from a server. Construction asks the server for its models.

    The `model` setting only chooses the preset, and no weights are downloaded. Nothing is
    prefilled, because a guess would take a shared server's time from other people's questions.
    """

    def __init__(self, model: ModelSettings, server: ServerSettings) -> None:
        self._url, self._timeout_s = server.server_url.rstrip("/"), server.server_timeout_s
        self._client_options: dict[str, Any] = {
            "headers": authorization_headers("server", server.server_key_variable),
            "timeout": self._timeout_s,
            "verify": httpx.create_ssl_context(),
        }
        self._name = self._choose_served_model(server.server_model)
        if model.model == "auto":
            self.preset = with_prompts(_guess_preset(self._name), model)
        else:
            self.preset = find_preset(model)
        self.revision = f"served as {self._name}"

    def describe(self) -> str:
        return f"{self._name} at {self._url}, prompted as {self.preset.source}"

    def generate(
        self,
        model_input: ModelInput,
        max_new_tokens: int,
        on_token: Callable[[str], bool],
        cancelled: CancelCheck = not_cancelled,
    ) -> Usage:
        async def stream_until_cancelled() -> int:
            task = asyncio.create_task(self._stream_reply(model_input, max_new_tokens, on_token))
            while not (await asyncio.wait([task], timeout=_CANCEL_POLL_S))[0]:
                # If this raises, asyncio cancels the task, which closes the connection.
                raise_if_cancelled(cancelled)
            return task.result()

        try:
            prompt_tokens = asyncio.run(stream_until_cancelled())
        except httpx.TimeoutException:
            raise TimeoutError(f"{self._url} sent nothing for {self._timeout_s:g} s.") from None
        except httpx.HTTPError as error:
            raise RuntimeError(f"{self._url}: {one_line(error)}") from None
        except (ValueError, LookupError, TypeError, AttributeError):
            raise RuntimeError(f"{self._url}: its reply is not a chat completion.") from None
        area_px = sum(view.shape[0] * view.shape[1] for view in model_input.views)
        return Usage(area_px // self.preset.token_px**2, prompt_tokens)

    async def _stream_reply(
        self, model_input: ModelInput, max_tokens: int, on_token: Callable[[str], bool]
    ) -> int:
        """Return the prompt's token count, or 0 if streaming stopped before the server sent it."""
        text, prompt_tokens, reply_start = "", 0, model_input.reply_start
        async with aclosing(self._chunks(self._request(model_input, max_tokens))) as chunks:
            async for chunk in chunks:
                prompt_tokens = int((chunk.get("usage") or {}).get("prompt_tokens", prompt_tokens))
                for choice in chunk["choices"]:
                    text += (delta := choice["delta"].get("content") or "")
                    # Some servers echo the start of the reply before they continue it.
                    is_new = delta and not reply_start.startswith(text)
                    if is_new and not on_token(text.removeprefix(reply_start)):
                        return prompt_tokens
        return prompt_tokens

    async def _chunks(self, request: dict[str, Any]) -> AsyncGenerator[Any, None]:
        """Post a request, and yield the JSON of each server-sent event."""
        async with (
            httpx.AsyncClient(**self._client_options) as client,
            client.stream("POST", f"{self._url}/chat/completions", json=request) as response,
        ):
            if not response.is_success:
                await response.aread()
                raise RuntimeError(f"{self._url}: {describe_http_error(response)}")
            async for line in response.aiter_lines():
                field, _, data = line.partition(":")
                if field != "data":
                    continue
                if data.strip() == "[DONE]":
                    return
                if "error" in (chunk := json.loads(data)):
                    raise RuntimeError(f"{self._url}: {json.dumps(chunk['error'])[:200]}")
                yield chunk
        raise RuntimeError(f"{self._url}: its reply broke off.")

    def _request(self, model_input: ModelInput, max_tokens: int) -> dict[str, Any]:
        pngs = (base64.b64encode(images.to_png(view)).decode() for view in model_input.views)
        user_content: list[Any] = [
            {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{png}"}}
            for png in pngs
        ]
        user_content.append({"type": "text", "text": _escape_special_tokens(model_input.prompt)})
        turns: list[tuple[str, Any]] = [("system", self.preset.system_prompt)]
        for exchange in model_input.history:
            turns += zip(("user", "assistant"), map(_escape_special_tokens, exchange), strict=True)
        turns += ("user", user_content), ("assistant", model_input.reply_start)
        request = {
            "model": self._name,
            "messages": [{"role": role, "content": body} for role, body in turns if body],
            "temperature": 0,
            "max_tokens": max_tokens,
            "stream": True,
            "stream_options": {"include_usage": True},
        }
        if model_input.reply_start:
            request |= {"continue_final_message": True, "add_generation_prompt": False}
        return request

    def _choose_served_model(self, requested: str) -> str:
        try:
            response = httpx.get(f"{self._url}/models", **self._client_options)
            if not response.is_success:
                raise InputError(f"server_url {self._url}: {describe_http_error(response)}")
            names = [str(model["id"]) for model in response.json()["data"]]
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise InputError(f"server_url {self._url}: {one_line(error)}") from None
        except (ValueError, LookupError, TypeError):
            raise InputError(f"server_url {self._url}: its /models is not a list.") from None
        if requested in names or (not requested and len(names) == 1):
            return requested or names[0]
        raise InputError(f"{self._url} serves {names}. Name one of those with --server-model.")


def _escape_special_tokens(text: str) -> str:
    """Put a space after each "<", or a server would parse "<|im_end|>" as the special token."""
    return re.sub(r"<(?=\S)", "< ", text)


def _guess_preset(served_name: str) -> Preset:
    for name, path in PRESETS.items():
        if name in served_name.lower():
            return read_preset(path)
    raise InputError(
        f"No preset matches the served model '{served_name}'. "
        f"Choose the closest with --model: {', '.join(PRESETS)}."
    )
