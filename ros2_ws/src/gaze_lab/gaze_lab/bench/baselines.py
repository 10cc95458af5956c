"""What a user would put together instead: wait for silence, transcribe, then ask a model.

Each runs in processes of its own, and has the cores to itself. The wait is read from the sound's
clock, and is not slept through.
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
from typing import Any

import numpy as np

from gaze_core import images
from gaze_core.inference.hub import model_folder
from gaze_core.language import first_sentences
from gaze_core.records import Frame
from gaze_lab.bench import cpp_servers
from gaze_lab.bench.reply_timer import Reply
from gaze_lab.bench.spoken_questions import SpokenQuestion
from gaze_vlm.methods import ModelInput
from gaze_vlm.models.openai_server import OpenAIServerModel
from gaze_vlm.preset import Preset, find_model, model_type
from gaze_vlm.settings import ModelSettings, ServerSettings
from speech.settings import SpeechSettings
from speech.tts.piper_tts import PiperTts
from speech.turns.endpointer import Endpointer, SpeechSegment

MOST_TOKENS = 32
_PEER_AUDIO_CONTEXT = 512
"""10 s of whisper.cpp's 30, which is its own way to be quick."""


@dataclass(frozen=True)
class Rival:
    about: str
    process_ids: list[int]
    hear: Callable[[SpeechSegment], str]
    ask: Callable[[Frame, str], Reply]

    def take(self, turn: SpokenQuestion, speech: SpeechSettings, voice: PiperTts) -> dict[str, Any]:
        segmenter = Endpointer(speech)
        chunk, (segment, *_) = next(
            (chunk, found)
            for chunk in turn.chunks()
            if (found := segmenter.add(chunk)) and chunk.end_ns > turn.end_ns
        )
        silence_ms = (chunk.end_ns - turn.end_ns) / 1e6
        heard, words_ms = _timed(partial(self.hear, segment))
        reply = self.ask(turn.frame_at((segment.start_ns + segment.end_ns) // 2), heard)
        _, voice_ms = _timed(partial(voice.say, first_sentences(reply.text, 1) or reply.text))
        return {
            "heard": heard,
            "answer": reply.text,
            "silence": silence_ms,
            "words": words_ms,
            "model": reply.first_word_ms,
            "first_word": silence_ms + words_ms + reply.first_word_ms,
            "audible": silence_ms + words_ms + reply.last_token_ms + voice_ms,
            "tokens_a_second": reply.tokens_a_second,
        }


@contextmanager
def stock(
    model: ModelSettings, speech: SpeechSettings, precisions: list[str], shrunken: bool
) -> Iterator[Rival]:
    with worker() as process:

        def hear(segment: SpeechSegment) -> str:
            return process.submit(_hear, model, speech, precisions[1], segment).result()

        def ask(frame: Frame, question: str) -> Reply:
            return process.submit(_ask, model, precisions[0], shrunken, frame, question).result()

        about = "transformers in {}, its Whisper in {}".format(*precisions)
        yield Rival(about, [process.submit(os.getpid).result()], hear, ask)


def faster_precisions(model: ModelSettings, speech: SpeechSettings) -> list[str]:
    """Stock's, for the model and for Whisper."""
    with worker() as process:
        return process.submit(_faster_precisions, model, speech).result()


def why_no_peer(model: ModelSettings) -> str:
    if missing := cpp_servers.missing_programs():
        return f"{' and '.join(missing)} must be on PATH; see docs/figures.md"
    if model_type(find_model(model)[0].source) not in ("idefics3", "smolvlm"):
        return "only SmolVLM's weights are converted for it"
    return ""


@contextmanager
def cpp(model: ModelSettings, speech: SpeechSettings) -> Iterator[Rival]:
    from gaze_vlm.models.hardware import choose_threads

    (preset, folder), threads = find_model(model), choose_threads(model)
    with ExitStack() as servers:
        llama = servers.enter_context(cpp_servers.llama_server(folder, threads))
        quick = "--audio-ctx", str(_PEER_AUDIO_CONTEXT)
        whisper = servers.enter_context(
            cpp_servers.whisper_server(model_folder(speech.whisper), threads, *quick)
        )
        client = OpenAIServerModel(
            replace(model, model="auto"), ServerSettings(f"{llama.url}/v1", server_timeout_s=600)
        )
        yield Rival(
            "llama.cpp with whisper.cpp",
            [llama.process_id, whisper.process_id],
            lambda segment: cpp_servers.words_from(whisper, segment.samples),
            partial(_ask_server, client, preset),
        )


def worker() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, get_context("spawn"))


def _ask_server(client: OpenAIServerModel, preset: Preset, frame: Frame, question: str) -> Reply:
    reply = Reply()

    def goes_on(text: str) -> bool:
        reply.grew(text)
        return not first_sentences(reply.text, 1)

    tile = images.resize(images.decode(frame.data), preset.max_view_px, preset.max_view_px)
    client.generate(ModelInput("full", (tile,), (), question), MOST_TOKENS, goes_on)
    return reply


@cache
def _loaded(kind: str, folder: Path, precision: str, model: ModelSettings) -> Any:
    import torch

    from gaze_vlm.models.hardware import choose_device, choose_threads

    torch.set_num_threads(choose_threads(model))
    return getattr(stock, kind)(folder, precision, choose_device(model))


def _hear(
    model: ModelSettings, speech: SpeechSettings, precision: str, segment: SpeechSegment
) -> str:
    whisper = _loaded("StockWhisper", model_folder(speech.whisper), precision, model)
    return str(whisper.words(segment.samples, speech.language))


def _ask(model: ModelSettings, precision: str, shrunken: bool, frame: Frame, text: str) -> Reply:
    network = _loaded("StockModel", find_model(model)[1], precision, model)
    reply: Reply = network.reply(frame, text, shrunken, MOST_TOKENS)
    return reply


def _faster_precisions(model: ModelSettings, speech: SpeechSettings) -> list[str]:
    """Each is judged by its second run."""
    frame = images.frame_from_rgb(0, np.zeros((64, 64, 3), np.uint8))
    said = PiperTts().say("What is this?")
    (segment,) = Endpointer(speech).add(replace(said, last=True))
    trials: list[Callable[[str], float]] = [
        lambda precision: _ask(model, precision, True, frame, "What is this?").first_token_ms,
        lambda precision: _timed(partial(_hear, model, speech, precision, segment))[1],
    ]
    return [min(("float32", "bfloat16"), key=lambda p: [trial(p), trial(p)][1]) for trial in trials]


def _timed(work: Callable[[], Any]) -> tuple[Any, float]:
    started = time.perf_counter()
    return work(), (time.perf_counter() - started) * 1000
