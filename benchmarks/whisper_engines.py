"""Ways to run Whisper base, interleaved on the same stretches of real speech: time and word error.

It needs the `peers` extra, and whisper.cpp's `whisper-server` on PATH.
"""

import os
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.asr_accuracy import voiced_narratives, word_errors
from benchmarks.result_files import ResultFile, parse_data_folder, print_table
from gaze_core.inference.hub import model_folder
from gaze_lab.bench import cpp_servers
from gaze_lab.bench.whisper_to_ggml import openai_sizes, openai_tensors
from gaze_tracker.recordings.media_readers import read_audio_chunks
from speech.asr.whisper import Whisper
from speech.settings import RATE_HZ, SpeechSettings
from speech.turns.endpointer import Endpointer, SpeechSegment

SETTINGS, THREADS, SHORT_S = SpeechSettings(), os.cpu_count() or 1, 3.0
Hear = Callable[[SpeechSegment], str]


def ours(padding_s: float) -> Hear:
    whisper = Whisper(replace(SETTINGS, whisper_padding_s=padding_s))
    return lambda segment: getattr(whisper.transcribe(segment), "text", "")


def openai(folder: Path) -> Hear:
    import torch
    import whisper

    model = whisper.Whisper(whisper.ModelDimensions(**openai_sizes(folder)))
    model.load_state_dict({k: torch.from_numpy(v) for k, v in openai_tensors(folder).items()})
    options = {"language": "en", "temperature": 0.0, "fp16": False, "without_timestamps": True}
    return lambda segment: model.transcribe(segment.samples, **options)["text"]


def faster(folder: Path, into: str) -> Hear:
    from ctranslate2.converters import TransformersConverter
    from faster_whisper import WhisperModel

    converter = TransformersConverter(str(folder), copy_files=["tokenizer.json"])
    model = WhisperModel(converter.convert(into, None, "int8", True), "cpu", cpu_threads=THREADS)
    options = {"beam_size": 1, "temperature": 0.0, "without_timestamps": True}
    return lambda s: "".join(part.text for part in model.transcribe(s.samples, "en", **options)[0])


def main() -> None:
    data, rows, folder = (
        parse_data_folder(__doc__),
        ResultFile("whispers"),
        model_folder(SETTINGS.whisper),
    )
    with ExitStack() as stack:
        server = stack.enter_context(cpp_servers.whisper_server(folder, THREADS))
        contenders = {
            "openai-whisper": openai(folder),
            "faster-whisper, int8": faster(
                folder, stack.enter_context(tempfile.TemporaryDirectory())
            ),
            "whisper.cpp, Q8_0": lambda segment: cpp_servers.words_from(server, segment.samples),
            "askgaze, padded to 30 s": ours(30),
            "askgaze, shortened": ours(SETTINGS.whisper_padding_s),
        }
        for narrative in voiced_narratives(data):
            voice, segmenter = narrative["recording_filename"], Endpointer(SETTINGS)
            segments = [
                s for chunk in read_audio_chunks(data / voice) for s in segmenter.add(chunk)
            ]
            segments += segmenter.flush()
            for name, hear in contenders.items():
                if rows.where(whisper=name, voice=voice):
                    continue
                texts, seconds = [], []
                for segment in segments:
                    started = time.perf_counter()
                    texts.append(hear(segment))
                    took_s = time.perf_counter() - started
                    seconds.append([round(len(segment.samples) / RATE_HZ, 2), round(took_s, 3)])
                counts = word_errors(narrative["caption"], " ".join(texts))
                rows.add(whisper=name, voice=voice, **counts, sound_and_work_s=seconds)

    table: list[list[object]] = []
    for name in contenders:
        own = rows.where(whisper=name)
        sound_s, work_s = np.concatenate([row["sound_and_work_s"] for row in own]).T
        error = sum(row["errors"] for row in own) / sum(row["words"] for row in own)
        parts = work_s[sound_s < SHORT_S], work_s
        table.append([name, f"{error:.1%}", *(f"{np.median(e):.2f} ({len(e)})" for e in parts)])
    print_table(["Whisper", "Word error", f"Under {SHORT_S:g} s", "All"], table)


if __name__ == "__main__":
    main()
