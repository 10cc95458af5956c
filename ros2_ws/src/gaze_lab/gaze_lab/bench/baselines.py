"""Baseline pipelines from standard parts: wait for silence, transcribe, then prompt a model.

Each baseline runs in separate processes, and only one runs at a time. The wait for silence is
computed from the audio's stamps instead of being slept through.
"""

import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gaze_core import images
from gaze_core.inference.hub import model_folder
from gaze_core.language import first_sentences
from gaze_core.records import Frame
from gaze_lab.bench import cpp_servers
from gaze_lab.bench.reply_timer import ReplyTimer
from gaze_lab.bench.spoken_questions import SpokenQuestion
from gaze_vlm.methods import ModelInput
from gaze_vlm.models.openai_server import OpenAIServerModel
from gaze_vlm.preset import Preset, find_model, model_type
from gaze_vlm.settings import ModelSettings, ServerSettings
from speech.settings import SpeechSettings
from speech.tts.piper_tts import PiperTts
from speech.turns.endpointer import Endpointer, SpeechSegment

_MAX_NEW_TOKENS = 32
_WHISPER_CPP_AUDIO_CONTEXT = 512
"""About 10 s of Whisper's 30 s window. This is whisper.cpp's option for short utterances."""


class Precisions(NamedTuple):
    """The torch dtypes, by name, in which the stock baseline runs its two models."""

    vlm: str
    whisper: str


@dataclass(frozen=True)
class BaselinePipeline:
    """A speech recognizer and a vision-language model, loaded and ready to be timed."""

    description: str
    process_ids: list[int]
    transcribe: Callable[[SpeechSegment], str]
    generate: Callable[[Frame, str], ReplyTimer]

    def measure(
        self, question: SpokenQuestion, speech: SpeechSettings, tts: PiperTts
    ) -> dict[str, Any]:
        """Answer one question and return its result row, with times in milliseconds."""
        endpointer = Endpointer(speech)
        chunk, (segment, *_) = next(
            (chunk, segments)
            for chunk in question.audio_chunks()
            if (segments := endpointer.add(chunk)) and chunk.end_ns > question.end_ns
        )
        silence_ms = (chunk.end_ns - question.end_ns) / 1e6
        transcript, asr_ms = _timed_ms(partial(self.transcribe, segment))
        frame = question.frame_at((segment.start_ns + segment.end_ns) // 2)
        reply = self.generate(frame, transcript)
        _, tts_ms = _timed_ms(partial(tts.say, first_sentences(reply.text, 1) or reply.text))
        return {
            "heard": transcript,
            "answer": reply.text,
            "silence": silence_ms,
            "words": asr_ms,
            "model": reply.first_word_ms,
            "first_word": silence_ms + asr_ms + reply.first_word_ms,
            "audible": silence_ms + asr_ms + reply.last_token_ms + tts_ms,
            "tokens_a_second": reply.tokens_a_second,
        }


@contextmanager
def stock_baseline(
    model: ModelSettings, speech: SpeechSettings, precisions: Precisions, downscale: bool
) -> Iterator[BaselinePipeline]:
    """Start stock transformers in a subprocess. `downscale` shrinks each frame to one tile."""
    with spawn_worker() as worker:

        def transcribe(segment: SpeechSegment) -> str:
            return worker.submit(_transcribe, model, speech, precisions.whisper, segment).result()

        def generate(frame: Frame, prompt: str) -> ReplyTimer:
            future = worker.submit(_generate, model, precisions.vlm, downscale, frame, prompt)
            return future.result()

        description = f"transformers, model in {precisions.vlm}, Whisper in {precisions.whisper}"
        process_id = worker.submit(os.getpid).result()
        yield BaselinePipeline(description, [process_id], transcribe, generate)


def fastest_precisions(model: ModelSettings, speech: SpeechSettings) -> Precisions:
    """Time the stock models in float32 and bfloat16, and return the faster dtype for each."""
    with spawn_worker() as worker:
        return worker.submit(_compare_precisions, model, speech).result()


def cpp_unavailable_reason(model: ModelSettings) -> str:
    """Say why `cpp_baseline` cannot run here, or return an empty string if it can."""
    if missing := cpp_servers.missing_programs():
        return f"{' and '.join(missing)} must be on PATH; see docs/figures.md"
    if model_type(find_model(model)[0].source) not in ("idefics3", "smolvlm"):
        return "only SmolVLM can be converted for llama.cpp"
    return ""


@contextmanager
def cpp_baseline(model: ModelSettings, speech: SpeechSettings) -> Iterator[BaselinePipeline]:
    """Start llama.cpp and whisper.cpp on the same weights that the graph uses."""
    from gaze_vlm.models.hardware import choose_threads

    (preset, folder), threads = find_model(model), choose_threads(model)
    with ExitStack() as servers:
        llama = servers.enter_context(cpp_servers.llama_server(folder, threads))
        short_context = "--audio-ctx", str(_WHISPER_CPP_AUDIO_CONTEXT)
        whisper = servers.enter_context(
            cpp_servers.whisper_server(model_folder(speech.whisper), threads, *short_context)
        )
        client = OpenAIServerModel(
            replace(model, model="auto"), ServerSettings(f"{llama.url}/v1", server_timeout_s=600)
        )
        yield BaselinePipeline(
            "llama.cpp with whisper.cpp",
            [llama.process_id, whisper.process_id],
            lambda segment: cpp_servers.transcribe(whisper, segment.samples),
            partial(_generate_on_server, client, preset),
        )


def spawn_worker() -> ProcessPoolExecutor:
    """One new process, which shares no threads or loaded models with this one."""
    return ProcessPoolExecutor(1, get_context("spawn"))


def _generate_on_server(
    client: OpenAIServerModel, preset: Preset, frame: Frame, prompt: str
) -> ReplyTimer:
    reply = ReplyTimer()

    def on_token(text: str) -> bool:
        reply.add_token(text)
        return not first_sentences(reply.text, 1)

    tile = images.resize(images.decode(frame.data), preset.max_view_px, preset.max_view_px)
    client.generate(ModelInput("full", (tile,), (), prompt), _MAX_NEW_TOKENS, on_token)
    return reply


# The functions below run in a worker process, and only that process imports torch.


@cache
def _load_once(model_class: Any, folder: Path, precision: str, model: ModelSettings) -> Any:
    import torch

    from gaze_vlm.models.hardware import choose_device, choose_threads

    torch.set_num_threads(choose_threads(model))
    return model_class(folder, precision, choose_device(model))


def _transcribe(
    model: ModelSettings, speech: SpeechSettings, precision: str, segment: SpeechSegment
) -> str:
    from gaze_lab.bench.stock_transformers import StockWhisper

    whisper: StockWhisper = _load_once(StockWhisper, model_folder(speech.whisper), precision, model)
    return whisper.transcribe(segment.samples, speech.language)


def _generate(
    model: ModelSettings, precision: str, downscale: bool, frame: Frame, prompt: str
) -> ReplyTimer:
    from gaze_lab.bench.stock_transformers import StockModel

    vlm: StockModel = _load_once(StockModel, find_model(model)[1], precision, model)
    return vlm.reply(frame, prompt, downscale, _MAX_NEW_TOKENS)


def _compare_precisions(model: ModelSettings, speech: SpeechSettings) -> Precisions:
    question = "What is this?"
    frame = images.frame_from_rgb(0, np.zeros((64, 64, 3), np.uint8))
    (segment,) = Endpointer(speech).add(replace(PiperTts().say(question), last=True))

    def fastest(time_ms: Callable[[str], float]) -> str:
        def warm_time_ms(precision: str) -> float:
            time_ms(precision)
            return time_ms(precision)

        return min(("float32", "bfloat16"), key=warm_time_ms)

    return Precisions(
        fastest(lambda dtype: _generate(model, dtype, True, frame, question).first_token_ms),
        fastest(lambda dtype: _timed_ms(partial(_transcribe, model, speech, dtype, segment))[1]),
    )


def _timed_ms(function: Callable[[], Any]) -> tuple[Any, float]:
    started_s = time.perf_counter()
    return function(), (time.perf_counter() - started_s) * 1000
