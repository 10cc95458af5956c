"""Whisper with word times, in int8 on the CPU, and with its encoder shortened to the speech."""

import os
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.special import log_softmax
from tokenizers import Tokenizer

from gaze_core.clock import SECOND_NS, to_s
from gaze_core.errors import InputError
from gaze_core.inference.onnx_runtime import OnnxDecoder, create_session
from gaze_core.language import has_a_word
from gaze_core.records import AudioChunk, Utterance, Word
from speech.asr.whisper_graphs import FFT_SAMPLES, WhisperFiles
from speech.asr.word_timestamps import token_starts, words_of
from speech.settings import RATE_HZ, SpeechSettings
from speech.turns.endpointer import SpeechSegment

_TOKENS_A_SECOND = 10
"""Twice what fast speech needs. It cuts short the loops that Whisper can fall into."""
_WINDOW_S, _HOP_SAMPLES, _FRAME_SAMPLES = 30, 160, 320
_LEAST_LOG_PROBABILITY, _MOST_NO_SPEECH = -1.0, 0.6
_LOOP_TOKENS = 3


@dataclass
class _Heard:
    """`listened` and `log_probabilities` have one more than the tokens, for the end."""

    tokens: list[int] = field(default_factory=list)
    listened: list[NDArray[np.float32]] = field(default_factory=list)
    log_probabilities: list[float] = field(default_factory=list)
    no_speech: float = 0.0
    ended: bool = False

    @property
    def is_unlikely(self) -> bool:
        return bool(np.mean(self.log_probabilities) < _LEAST_LOG_PROBABILITY)

    @property
    def loops(self) -> bool:
        """Whether it has just said something twice in a row."""
        tokens, sizes = self.tokens, range(_LOOP_TOKENS, len(self.tokens) // 2 + 1)
        return any(tokens[-size:] == tokens[-2 * size : -size] for size in sizes)


class Whisper:
    def __init__(self, settings: SpeechSettings) -> None:
        files, threads = WhisperFiles(settings.whisper), min(os.cpu_count() or 1, 4)
        config, generation = files.config, files.generation
        self._padding_s, self._capacity = settings.whisper_padding_s, config["max_target_positions"]
        self._tokenizer = Tokenizer.from_file(str(files.folder / "tokenizer.json"))
        self._encoder = create_session(files.encoder, threads)
        shape = config["decoder_layers"], files.heads, self._capacity, files.head_width
        # Its steps are tiny, and each would wait for any thread that the model has pushed aside.
        self._decoder = OnnxDecoder(files.decoder, max(1, threads // 2), shape)
        named = [
            layer * files.heads + head for layer, head in generation.get("alignment_heads", ())
        ]
        every = shape[0] * files.heads
        self._timing_heads = named or list(range(every // 2, every))
        self._end, self._untimed = self._id("endoftext"), self._id("notimestamps")
        self._never = [each for each in generation["suppress_tokens"] if each < self._end]
        self._languages: dict[str, int] = generation.get("lang_to_id") or {}
        self._language = settings.language.strip().lower()
        if f"<|{self._language}|>" not in ("<|auto|>", "<|en|>", *self._languages):
            raise InputError(
                f"language is '{settings.language}', not a code that Whisper has, like en."
            )

    def warm_up(self) -> None:
        self._listen(SpeechSegment(0, 0, 0, np.zeros(RATE_HZ // 2, np.float32)), self._padding_s)

    def transcribe(self, segment: SpeechSegment) -> Utterance | None:
        """What was said, or None if Whisper finds no words in it."""
        heard = self._listen(segment, self._padding_s)
        # Given less than it was trained on, it now and then loses its way.
        if self._padding_s < _WINDOW_S and (heard.is_unlikely or not heard.ended):
            heard = self._listen(segment, _WINDOW_S)
        text = self._tokenizer.decode(heard.tokens).strip()
        if not has_a_word(text) or (heard.is_unlikely and heard.no_speech > _MOST_NO_SPEECH):
            return None

        frames = max(1, len(segment.samples) // _FRAME_SAMPLES)
        starts = token_starts(np.array(heard.listened)[..., :frames])
        stamps_ns = segment.first_sample_ns + starts * (_FRAME_SAMPLES * SECOND_NS // RATE_HZ)
        # Whisper stretches the outer words over the margins; Silero knows better.
        stamps_ns = stamps_ns.clip(segment.start_ns, segment.end_ns).tolist()
        words = tuple(
            Word(word.strip(), stamps_ns[start], stamps_ns[end])
            for word, start, end in words_of(heard.tokens, self._tokenizer.decode)
        )
        samples = (segment.samples.clip(-1, 1) * np.iinfo(np.int16).max).astype(np.int16)
        sound = AudioChunk(segment.first_sample_ns, RATE_HZ, samples, last=True)
        return Utterance(segment.start_ns, segment.end_ns, text, words, sound)

    def _listen(self, segment: SpeechSegment, padding_s: float) -> _Heard:
        sound, length = self._encode(segment.samples, padding_s), 0

        def read(tokens: list[int]) -> tuple[Any, Any]:
            nonlocal length
            length += len(tokens)
            given = {
                "tokens": np.array([tokens]),
                "places": np.arange(length - len(tokens), length),
            }
            logits, listened = self._decoder.run(length, sound | given, ["logits", "listened"])
            return logits[0, 0], listened[self._timing_heads, 0]

        logits, _ = read([self._id("startoftranscript")])
        heard = _Heard(no_speech=float(np.exp(log_softmax(logits)[self._untimed - 1])))
        following = [*self._task(logits), self._untimed]
        most = 16 + int(_TOKENS_A_SECOND * to_s(segment.end_ns - segment.start_ns))
        while True:
            logits, listened = read(following)
            logits = logits[: self._end + bool(heard.tokens)]
            logits[self._never] = -np.inf
            following = [int(logits.argmax())]
            heard.listened.append(listened)
            heard.log_probabilities.append(float(log_softmax(logits)[following[0]]))
            heard.ended = following == [self._end]
            gives_up = len(heard.tokens) >= most or (padding_s < _WINDOW_S and heard.loops)
            if heard.ended or gives_up or length == self._capacity:
                return heard
            heard.tokens += following

    def _encode(self, samples: NDArray[np.float32], padding_s: float) -> dict[str, Any]:
        seconds = min(len(samples) / RATE_HZ + padding_s, _WINDOW_S)
        frames, edge = max(1, int(seconds * RATE_HZ) // _FRAME_SAMPLES), FFT_SAMPLES // 2
        windows = sliding_window_view(np.pad(samples, (edge, 2 * edge)), FFT_SAMPLES)[
            ::_HOP_SAMPLES
        ]
        spectrum = np.fft.rfft(windows[: 2 * frames] * np.hanning(FFT_SAMPLES + 1)[:-1])
        power = np.zeros((1, edge + 1, 2 * frames), np.float32)
        power[0, :, : len(spectrum)] = np.abs(spectrum.T) ** 2
        found = self._encoder.run(None, {"power": power, "places": np.arange(frames)})
        return dict(zip((each.name for each in self._encoder.get_outputs()), found, strict=True))

    def _task(self, first_logits: NDArray[np.float32]) -> list[int]:
        """A model of English alone takes no language and no task."""
        if not self._languages:
            return []
        likeliest = max(self._languages.values(), key=lambda each: float(first_logits[each]))
        return [self._languages.get(f"<|{self._language}|>", likeliest), self._id("transcribe")]

    def _id(self, control: str) -> int:
        if (found := self._tokenizer.token_to_id(f"<|{control}|>")) is None:
            raise InputError(f"whisper's tokenizer has no <|{control}|>, so it is not Whisper's.")
        return int(found)
