"""Whisper in int8 on the CPU, with word timestamps. The audio is not padded to 30 s."""

import os
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.special import log_softmax
from tokenizers import Tokenizer

from gaze_core.errors import InputError
from gaze_core.inference.onnx_runtime import OnnxDecoder, create_session
from gaze_core.records import Utterance
from speech.asr.engine import MIN_LOG_PROBABILITY, is_speech, max_tokens, to_utterance
from speech.asr.whisper_graphs import CROSS_ATTENTION, FFT_SAMPLES, POSITION_IDS, WhisperGraphs
from speech.asr.word_timestamps import split_words, token_start_frames
from speech.settings import RATE_HZ, SpeechSettings
from speech.turns.endpointer import SpeechSegment

_WINDOW_S, _HOP_SAMPLES, _FRAME_SAMPLES = 30, 160, 320
_MIN_LOOP_TOKENS = 3


@dataclass
class _Hypothesis:
    """A greedy decoding. The other lists have one more entry than `tokens`, for the last step."""

    tokens: list[int] = field(default_factory=list)
    cross_attention: list[NDArray[np.float32]] = field(default_factory=list)
    log_probabilities: list[float] = field(default_factory=list)
    no_speech_probability: float = 0.0
    ended: bool = False

    @property
    def log_probability(self) -> float:
        return float(np.mean(self.log_probabilities))

    @property
    def is_looping(self) -> bool:
        """Whether the tokens end in the same sequence twice."""
        tokens, sizes = self.tokens, range(_MIN_LOOP_TOKENS, len(self.tokens) // 2 + 1)
        return any(tokens[-size:] == tokens[-2 * size : -size] for size in sizes)


class Int8Whisper:
    """A `SpeechEngine` over ONNX Runtime graphs."""

    def __init__(self, settings: SpeechSettings) -> None:
        files, threads = WhisperGraphs(settings.whisper), min(os.cpu_count() or 1, 4)
        config, generation = files.config, files.generation
        self._padding_s = settings.whisper_padding_s
        self._max_length = config["max_target_positions"]
        self._tokenizer = Tokenizer.from_file(str(files.folder / "tokenizer.json"))
        self._encoder = create_session(files.encoder, threads)
        cache_shape = config["decoder_layers"], files.heads, self._max_length, files.head_dim
        # Decoder steps are tiny, and each would wait for any thread that the VLM has preempted.
        self._decoder = OnnxDecoder(files.decoder, max(1, threads // 2), cache_shape)
        configured_heads = [
            layer * files.heads + head for layer, head in generation.get("alignment_heads", ())
        ]
        total_heads = config["decoder_layers"] * files.heads
        self._alignment_heads = configured_heads or list(range(total_heads // 2, total_heads))
        self._end_of_text = self._special_id("endoftext")
        self._no_timestamps = self._special_id("notimestamps")
        self._suppressed = [
            token for token in generation["suppress_tokens"] if token < self._end_of_text
        ]
        self._language_ids: dict[str, int] = generation.get("lang_to_id") or {}
        self._language = files.language_code(settings.language)

    def warm_up(self) -> None:
        self._decode(SpeechSegment(0, 0, 0, np.zeros(RATE_HZ // 2, np.float32)), self._padding_s)

    def transcribe(self, segment: SpeechSegment) -> Utterance | None:
        hypothesis = self._decode(segment, self._padding_s)
        # Whisper was trained on 30 s windows, and occasionally fails on shorter ones.
        is_unlikely = hypothesis.log_probability < MIN_LOG_PROBABILITY
        if self._padding_s < _WINDOW_S and (is_unlikely or not hypothesis.ended):
            hypothesis = self._decode(segment, _WINDOW_S)
        text = self._tokenizer.decode(hypothesis.tokens).strip()
        if not is_speech(text, hypothesis.log_probability, hypothesis.no_speech_probability):
            return None

        frames = max(1, len(segment.samples) // _FRAME_SAMPLES)
        starts = token_start_frames(np.array(hypothesis.cross_attention)[..., :frames])
        starts_s = (starts * _FRAME_SAMPLES / RATE_HZ).tolist()
        words = split_words(hypothesis.tokens, self._tokenizer.decode)
        return to_utterance(segment, text, ((w, starts_s[i], starts_s[j]) for w, i, j in words))

    def _decode(self, segment: SpeechSegment, padding_s: float) -> _Hypothesis:
        encoded, length = self._encode(segment.samples, padding_s), 0

        def forward(tokens: list[int]) -> tuple[Any, Any]:
            nonlocal length
            length += len(tokens)
            inputs = {
                "tokens": np.array([tokens]),
                POSITION_IDS: np.arange(length - len(tokens), length),
            }
            outputs = ["logits", CROSS_ATTENTION]
            logits, cross_attention = self._decoder.run(length, encoded | inputs, outputs)
            return logits[0, 0], cross_attention[self._alignment_heads, 0]

        logits, _ = forward([self._special_id("startoftranscript")])
        no_speech_id = self._no_timestamps - 1  # Its name differs between Whisper's versions.
        no_speech_probability = float(np.exp(log_softmax(logits)[no_speech_id]))
        hypothesis = _Hypothesis(no_speech_probability=no_speech_probability)
        next_tokens = [*self._task_tokens(logits), self._no_timestamps]
        limit = max_tokens(segment)
        while True:
            logits, cross_attention = forward(next_tokens)
            # Only text tokens are allowed, and the end of the text after the first of them.
            logits = logits[: self._end_of_text + bool(hypothesis.tokens)]
            logits[self._suppressed] = -np.inf
            next_tokens = [int(logits.argmax())]
            hypothesis.cross_attention.append(cross_attention)
            hypothesis.log_probabilities.append(float(log_softmax(logits)[next_tokens[0]]))
            hypothesis.ended = next_tokens == [self._end_of_text]
            is_too_long = len(hypothesis.tokens) >= limit or length == self._max_length
            if hypothesis.ended or is_too_long or (padding_s < _WINDOW_S and hypothesis.is_looping):
                return hypothesis
            hypothesis.tokens += next_tokens

    def _encode(self, samples: NDArray[np.float32], padding_s: float) -> dict[str, Any]:
        """The cross-attention keys and values of each decoder layer, by the decoder's names."""
        duration_s = min(len(samples) / RATE_HZ + padding_s, _WINDOW_S)
        frames, half_fft = max(1, int(duration_s * RATE_HZ) // _FRAME_SAMPLES), FFT_SAMPLES // 2
        padded = np.pad(samples, (half_fft, 2 * half_fft))
        windows = sliding_window_view(padded, FFT_SAMPLES)[::_HOP_SAMPLES]
        spectrum = np.fft.rfft(windows[: 2 * frames] * np.hanning(FFT_SAMPLES + 1)[:-1])
        power = np.zeros((1, half_fft + 1, 2 * frames), np.float32)
        power[0, :, : len(spectrum)] = np.abs(spectrum.T) ** 2
        outputs = self._encoder.run(None, {"power": power, POSITION_IDS: np.arange(frames)})
        names = (output.name for output in self._encoder.get_outputs())
        return dict(zip(names, outputs, strict=True))

    def _task_tokens(self, first_logits: NDArray[np.float32]) -> list[int]:
        """The language and task tokens of the prompt. English-only models take neither."""
        if not self._language_ids:
            return []
        detected = max(self._language_ids.values(), key=lambda token: float(first_logits[token]))
        language_id = self._language_ids.get(f"<|{self._language}|>", detected)
        return [language_id, self._special_id("transcribe")]

    def _special_id(self, name: str) -> int:
        if (token := self._tokenizer.token_to_id(f"<|{name}|>")) is None:
            raise InputError(f"whisper is not a Whisper model: its tokenizer has no <|{name}|>.")
        return int(token)
