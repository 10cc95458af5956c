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
from gaze_core.records import AudioChunk
from gaze_vlm.cancellation import POLL_S, CancelCheck, check, never
from gaze_vlm.methods import ModelInput
from gaze_vlm.models.interface import Usage
from gaze_vlm.preset import PRESETS, Preset, find_preset, read_preset
from gaze_vlm.settings import ModelSettings, ServerSettings


class OpenAIServerModel:
    """`--model` says only how to shape the views and word the prompt. No weights are fetched."""

    def __init__(self, model: ModelSettings, server: ServerSettings) -> None:
        self._url, self._timeout_s = server.server_url.rstrip("/"), server.server_timeout_s
        self._options: dict[str, Any] = {
            "headers": authorization_headers("server", server.server_key_variable),
            "timeout": self._timeout_s,
            "verify": httpx.create_ssl_context(),
        }
        self._name = self._served_name(server.server_model)
        self.preset = _preset_like(self._name) if model.model == "auto" else find_preset(model)
        self.revision = f"served as {self._name}"

    def describe(self) -> str:
        return f"{self._name} at {self._url}, asked as {self.preset.source}"

    def prepare(self, given: ModelInput, tokens: int, dropped: CancelCheck) -> None:
        """Nothing: a guess would take a shared server's time from other people's questions."""

    def generate(
        self,
        given: ModelInput,
        max_new_tokens: int,
        on_token: Callable[[str], bool],
        dropped: CancelCheck = never,
    ) -> Usage:
        async def watched() -> int:
            reading = asyncio.create_task(self._read(given, max_new_tokens, on_token))
            while not (await asyncio.wait([reading], timeout=POLL_S))[0]:
                check(dropped)  # The task is then cancelled, which hangs up on the server.
            return reading.result()

        try:
            total_tokens = asyncio.run(watched())
        except httpx.TimeoutException:
            raise TimeoutError(f"{self._url} sent nothing for {self._timeout_s:g} s.") from None
        except httpx.HTTPError as error:
            raise RuntimeError(f"{self._url}: {one_line(error)}") from None
        except (ValueError, LookupError, TypeError, AttributeError):
            raise RuntimeError(f"{self._url}: its reply is not a chat completion.") from None
        area_px = sum(view.shape[0] * view.shape[1] for view in given.views)
        return Usage(area_px // self.preset.token_px**2, total_tokens, 0.0)

    def speak(self, given: ModelInput, answer: str) -> AudioChunk | None:
        return None

    async def _read(self, given: ModelInput, most: int, on_token: Callable[[str], bool]) -> int:
        """It gives the prompt's tokens, or 0 if the reply was left before the server said."""
        text, total_tokens = "", 0
        async with aclosing(self._chunks(self._request(given, most))) as chunks:
            async for chunk in chunks:
                total_tokens = int((chunk.get("usage") or {}).get("prompt_tokens", total_tokens))
                for choice in chunk["choices"]:
                    text += (piece := choice["delta"].get("content") or "")
                    # Some servers say again the start of the reply that they were given.
                    is_new = piece and not given.reply_start.startswith(text)
                    if is_new and not on_token(text.removeprefix(given.reply_start)):
                        return total_tokens
        return total_tokens

    async def _chunks(self, request: dict[str, Any]) -> AsyncGenerator[Any, None]:
        async with (
            httpx.AsyncClient(**self._options) as client,
            client.stream("POST", f"{self._url}/chat/completions", json=request) as response,
        ):
            if not response.is_success:
                await response.aread()
                raise RuntimeError(f"{self._url}: {describe_http_error(response)}")
            async for line in response.aiter_lines():
                field, _, data = line.partition(":")
                if field == "data" and data.strip() == "[DONE]":
                    return
                if field == "data" and "error" in (chunk := json.loads(data)):
                    raise RuntimeError(f"{self._url}: {json.dumps(chunk['error'])[:200]}")
                if field == "data":
                    yield chunk
        raise RuntimeError(f"{self._url}: its reply broke off.")

    def _request(self, given: ModelInput, most: int) -> dict[str, Any]:
        pictures = (base64.b64encode(images.to_png(view)).decode() for view in given.views)
        urls = ({"url": f"data:image/png;base64,{each}"} for each in pictures)
        content: list[Any] = [{"type": "image_url", "image_url": url} for url in urls]
        content.append({"type": "text", "text": _as_text(given.prompt)})
        turns = {
            "system": self.preset.system_prompt,
            "user": content,
            "assistant": given.reply_start,
        }
        begun = {"continue_final_message": True, "add_generation_prompt": False}
        return {
            "model": self._name,
            "messages": [{"role": role, "content": said} for role, said in turns.items() if said],
            "temperature": 0,
            "max_tokens": most,
            "stream": True,
            "stream_options": {"include_usage": True},
            **(begun if given.reply_start else {}),
        }

    def _served_name(self, wanted: str) -> str:
        try:
            response = httpx.get(f"{self._url}/models", **self._options)
            if not response.is_success:
                raise InputError(f"server_url {self._url}: {describe_http_error(response)}")
            names = [str(each["id"]) for each in response.json()["data"]]
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise InputError(f"server_url {self._url}: {one_line(error)}") from None
        except (ValueError, LookupError, TypeError):
            raise InputError(f"server_url {self._url}: its /models is not a list.") from None
        if wanted in names or (not wanted and len(names) == 1):
            return wanted or names[0]
        raise InputError(f"{self._url} serves {names}. Name one of those with --server-model.")


def _as_text(words: str) -> str:
    """A server takes the user's "<|im_end|>" for the control token, unless it is parted."""
    return re.sub(r"<(?=\S)", "< ", words)


def _preset_like(served_name: str) -> Preset:
    for name, path in PRESETS.items():
        if name in served_name.lower():
            return read_preset(path)
    raise InputError(f"Say with --model what '{served_name}' is like: {', '.join(PRESETS)}.")
