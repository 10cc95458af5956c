"""Whisper with word times, in int8 on the CPU, and with its encoder shortened to the speech."""

import os
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np

from gaze_core.cache import cached
from gaze_core.clock import to_ns, to_s
from gaze_core.errors import InputError, one_line
from gaze_core.hub import MODEL_FILES, model_folder, revision
from gaze_core.language import has_a_word
from gaze_core.records import AudioChunk, Utterance, Word
from speech.segmenter import Segment
from speech.settings import RATE_HZ, SpeechSettings

_TOKENS_A_SECOND = 10
"""Twice what fast speech needs. It cuts short the loops that Whisper can fall into."""
_WINDOW_S, _FRAMES_A_SECOND = 30.0, 100
_LEAST_LOG_PROBABILITY, _MOST_NO_SPEECH = -1.0, 0.6
_OPENING_MARKS, _CLOSING_MARKS = "\"'“¿([{-", "\"'.。,\uff0c!\uff01?\uff1f:\uff1a”)]}、"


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
        self._padding_s = settings.whisper_padding_s
        language = settings.language.strip().lower()
        self._language = None if language == "auto" else language
        if self._language not in (None, *self._model.supported_languages):
            raise InputError(
                f"language is '{settings.language}', not a code that Whisper has, like en."
            )

    def warm_up(self) -> None:
        self._words(Segment(0, 0, 0, np.zeros(RATE_HZ // 2, np.float32)), self._padding_s)

    def transcribe(self, segment: Segment) -> Utterance | None:
        """What was said, or None if Whisper finds no words in it."""
        heard, is_sure = self._words(segment, self._padding_s)
        if not is_sure and self._padding_s < _WINDOW_S:
            heard, _ = self._words(segment, _WINDOW_S)
        text = "".join(word["word"] for word in heard).strip()
        if not has_a_word(text):
            return None

        def stamp_ns(seconds: float) -> int:
            # Whisper stretches the outer words over the margins; Silero knows better.
            stamp = segment.first_sample_ns + to_ns(seconds)
            return min(max(stamp, segment.start_ns), segment.end_ns)

        words = tuple(
            Word(w["word"].strip(), stamp_ns(w["start"]), stamp_ns(w["end"])) for w in heard
        )
        samples = (segment.samples.clip(-1, 1) * np.iinfo(np.int16).max).astype(np.int16)
        sound = AudioChunk(segment.first_sample_ns, RATE_HZ, samples, last=True)
        return Utterance(segment.start_ns, segment.end_ns, text, words, sound)

    def _words(self, segment: Segment, padding_s: float) -> tuple[list[dict[str, Any]], bool]:
        """And whether to believe them. Given less than it was trained on, Whisper may loop."""
        from faster_whisper.tokenizer import Tokenizer
        from faster_whisper.transcribe import get_suppressed_tokens, merge_punctuations

        model, frames = self._model, len(segment.samples) * _FRAMES_A_SECOND // RATE_HZ
        padding = min(padding_s * RATE_HZ, _WINDOW_S * RATE_HZ - len(segment.samples))
        encoded = model.encode(model.feature_extractor(segment.samples, max(0, int(padding))))
        language = self._language
        if not language and model.model.is_multilingual:
            language = model.model.detect_language(encoded)[0][0][0].strip("<|>")
        tokenizer = Tokenizer(
            model.hf_tokenizer, model.model.is_multilingual, "transcribe", language
        )
        prompt = model.get_prompt(tokenizer, [], without_timestamps=True)
        most = 16 + int(_TOKENS_A_SECOND * to_s(segment.end_ns - segment.start_ns))
        (found,) = model.model.generate(
            encoded,
            [prompt],
            beam_size=1,
            max_length=2 * (len(prompt) + most),  # It generates half of this at most.
            return_scores=True,
            return_no_speech_prob=True,
            suppress_tokens=get_suppressed_tokens(tokenizer, [-1]),
        )
        tokens = [token for token in found.sequences_ids[0] if token < tokenizer.eot]
        is_unlikely = found.scores[0] * len(tokens) / (len(tokens) + 1) < _LEAST_LOG_PROBABILITY
        if not tokens or (is_unlikely and found.no_speech_prob > _MOST_NO_SPEECH):
            return [], False
        (words,) = model.find_alignment(tokenizer, [tokens], encoded, frames)
        merge_punctuations(words, _OPENING_MARKS, _CLOSING_MARKS)
        is_sure = not (is_unlikely or len(tokens) >= most or _repeats(tokens))
        return [word for word in words if word["word"]], is_sure


def _repeats(tokens: list[int]) -> bool:
    """Whether any three tokens in a row come twice."""
    triples = list(zip(tokens, tokens[1:], tokens[2:], strict=False))
    return len(set(triples)) < len(triples)
