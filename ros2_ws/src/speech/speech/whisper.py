"""Whisper with word times, through faster-whisper in int8 on the CPU."""

import os
import shutil
import sys
from itertools import islice
from pathlib import Path

import numpy as np

from gaze_core.cache import cached
from gaze_core.clock import to_ns, to_s
from gaze_core.errors import InputError, one_line
from gaze_core.hub import MODEL_FILES, model_folder, revision
from gaze_core.records import AudioChunk, Utterance, Word
from speech.segmenter import Segment
from speech.settings import RATE_HZ, SpeechSettings

_TOKENS_A_SECOND = 10
"""Twice what fast speech needs. It cuts short the loops that Whisper can fall into."""


def whisper_folder(name: str) -> Path:
    """The model in CTranslate2's format, downloaded and converted if need be."""
    source = model_folder(name, (*MODEL_FILES, "model.bin"))
    if (source / "model.bin").exists():
        return source

    def convert(folder: Path) -> None:
        import transformers
        from ctranslate2.converters import TransformersConverter

        print(f"Converting {name} to int8 (once)…", file=sys.stderr)
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            TransformersConverter(str(source)).convert(str(folder), quantization="int8", force=True)
            for file in ("tokenizer.json", "preprocessor_config.json"):
                shutil.copyfile(source / file, folder / file)
        except (OSError, ValueError) as error:
            raise InputError(f"'{name}' is not a Whisper model: {one_line(error)}") from None

    return cached(f"whisper-{revision(source)}", convert)


class Whisper:
    def __init__(self, settings: SpeechSettings) -> None:
        from faster_whisper import WhisperModel

        threads = min(os.cpu_count() or 1, 4)
        folder = whisper_folder(settings.whisper)
        self._model = WhisperModel(str(folder), "cpu", compute_type="int8", cpu_threads=threads)
        language = settings.language.strip().lower()
        self._language = None if language == "auto" else language
        if self._language not in (None, *self._model.supported_languages):
            raise InputError(
                f"language is '{settings.language}', not a code that Whisper has, like en."
            )

    def warm_up(self) -> None:
        self.transcribe(Segment(0, 0, 0, np.zeros(RATE_HZ // 2, np.float32)))

    def transcribe(self, segment: Segment) -> Utterance | None:
        """What was said, or None if Whisper finds no words in it."""
        parts, _ = self._model.transcribe(
            segment.samples,
            language=self._language,
            beam_size=1,
            temperature=0.0,
            without_timestamps=True,
            word_timestamps=True,
            condition_on_previous_text=False,
            max_new_tokens=16 + int(_TOKENS_A_SECOND * to_s(segment.end_ns - segment.start_ns)),
        )
        # A segment fits Whisper's one window. Asked for more, it would spend a second pass on the
        # silence after the last word.
        heard = [word for part in islice(parts, 1) for word in part.words]
        text = "".join(word.word for word in heard).strip()
        if not any(character.isalnum() for character in text):
            return None

        def stamp_ns(seconds: float) -> int:
            # Whisper stretches the outer words over the margins; Silero knows better.
            stamp = segment.first_sample_ns + to_ns(seconds)
            return min(max(stamp, segment.start_ns), segment.end_ns)

        words = tuple(Word(w.word.strip(), stamp_ns(w.start), stamp_ns(w.end)) for w in heard)
        samples = (segment.samples.clip(-1, 1) * np.iinfo(np.int16).max).astype(np.int16)
        sound = AudioChunk(segment.first_sample_ns, RATE_HZ, samples, last=True)
        return Utterance(segment.start_ns, segment.end_ns, text, words, sound)
