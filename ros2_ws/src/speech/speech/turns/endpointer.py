"""Cuts a stream of sound into stretches of speech, on the sound's own clock."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import soxr
from numpy.typing import NDArray

from gaze_core.clock import SECOND_NS, to_ns
from gaze_core.records import AudioChunk
from speech.settings import RATE_HZ, SpeechSettings
from speech.turns.silero_vad import WINDOW_SAMPLES, Silero

_SAMPLE_NS = SECOND_NS // RATE_HZ
_WINDOW_NS = WINDOW_SAMPLES * _SAMPLE_NS
_MARGIN_WINDOWS = 8
"""About a quarter second kept before the speech, for soft first sounds."""
_PAUSE_WINDOWS = 2
"""So much silence is a pause, at which the speech so far is handed over."""
_HYSTERESIS = 0.7
"""Once begun, speech goes on down to this share of the threshold."""
_BREAK_NS = to_ns(0.25)
"""A jump in the stamps beyond this starts the stream anew."""


@dataclass(frozen=True, slots=True, eq=False)
class SpeechSegment:
    """Speech from `start_ns` to `end_ns`, in 16 kHz samples that begin at `first_sample_ns`."""

    first_sample_ns: int
    start_ns: int
    end_ns: int
    samples: NDArray[np.float32]


class _Window(NamedTuple):
    stamp_ns: int
    samples: NDArray[np.float32]
    voiced: bool


class Endpointer:
    """`on_pause` is given the speech so far, and says how many seconds of silence would end it.

    If they come, that very segment is the result.
    """

    def __init__(
        self, settings: SpeechSettings, on_pause: Callable[[SpeechSegment], float] | None = None
    ) -> None:
        self._settings = settings
        self._on_pause = on_pause or (lambda _: settings.end_silence_s)
        self._silero = Silero()
        self._previous: AudioChunk | None = None
        self._before: deque[_Window] = deque(maxlen=_MARGIN_WINDOWS)
        self._speech: list[_Window] = []
        self._silent_windows = 0
        self._paused: SpeechSegment | None = None
        self._ending_s = settings.end_silence_s

    @property
    def speaking_since_ns(self) -> int | None:
        """The start of the speech in progress, which may yet prove too short to count."""
        return self._speech[0].stamp_ns if self._speech else None

    @property
    def paused(self) -> bool:
        return self._paused is not None

    def add(self, chunk: AudioChunk) -> list[SpeechSegment]:
        segments = []
        if self._previous and (
            chunk.rate_hz != self._previous.rate_hz
            or abs(chunk.stamp_ns - self._previous.end_ns) > _BREAK_NS
        ):
            segments += self.flush()
        if not self._previous:
            self._resampler = soxr.ResampleStream(chunk.rate_hz, RATE_HZ, 1)
            self._pending = np.zeros(0, np.float32)
            self._samples_in = self._samples_out = 0
        # Anchored anew on each chunk, so that a drifting sound card does not add up.
        self._zero_ns = chunk.stamp_ns - self._samples_in * SECOND_NS // chunk.rate_hz
        self._samples_in += len(chunk.samples)
        self._previous = chunk
        segments += self._listen(self._resampler.resample_chunk(chunk.samples / np.float32(32768)))
        return segments + (self.flush() if chunk.last else [])

    def so_far(self, most_s: float) -> SpeechSegment | None:
        """The end of the speech in progress, once it is long enough to count."""
        if not self._counts():
            return None
        kept = self._speech[-to_ns(most_s) // _WINDOW_NS :]
        samples = np.concatenate([window.samples for window in kept])
        return SpeechSegment(
            kept[0].stamp_ns, kept[0].stamp_ns, kept[-1].stamp_ns + _WINDOW_NS, samples
        )

    def flush(self) -> list[SpeechSegment]:
        """End any speech in progress, and the stream with it."""
        if not self._previous:
            return []
        tail = self._resampler.resample_chunk(np.zeros(0, np.float32), last=True)
        segments = self._listen(tail) + self._end_speech()
        self._previous = None
        self._before.clear()
        self._silero.reset()
        return segments

    def _listen(self, samples: NDArray[np.float32]) -> list[SpeechSegment]:
        segments = []
        self._pending = np.concatenate([self._pending, samples])
        while len(self._pending) >= WINDOW_SAMPLES:
            window, self._pending = np.split(self._pending, [WINDOW_SAMPLES])
            segments += self._judge(self._zero_ns + self._samples_out * _SAMPLE_NS, window)
            self._samples_out += WINDOW_SAMPLES
        return segments

    def _judge(self, stamp_ns: int, samples: NDArray[np.float32]) -> list[SpeechSegment]:
        threshold = self._settings.speech_threshold * (_HYSTERESIS if self._speech else 1)
        window = _Window(stamp_ns, samples, self._silero.probability(samples) >= threshold)
        if not (self._speech or window.voiced):
            self._before.append(window)
            return []
        self._speech.append(window)
        self._silent_windows = 0 if window.voiced else self._silent_windows + 1
        if window.voiced:
            self._paused, self._ending_s = None, self._settings.end_silence_s
        elif self._silent_windows == _PAUSE_WINDOWS and self._counts():
            self._paused = self._segment()
            self._ending_s = self._on_pause(self._paused)
        silent = self._silent_windows >= round(to_ns(self._ending_s) / _WINDOW_NS)
        too_long = len(self._speech) * _WINDOW_NS >= to_ns(self._settings.max_utterance_s)
        return self._end_speech() if silent or too_long else []

    def _counts(self) -> bool:
        voiced = sum(window.voiced for window in self._speech)
        return voiced * _WINDOW_NS >= to_ns(self._settings.min_speech_s)

    def _segment(self) -> SpeechSegment:
        kept = [*self._before, *self._speech]
        end_ns = self._speech[-1 - self._silent_windows].stamp_ns + _WINDOW_NS
        samples = np.concatenate([window.samples for window in kept])
        return SpeechSegment(kept[0].stamp_ns, self._speech[0].stamp_ns, end_ns, samples)

    def _end_speech(self) -> list[SpeechSegment]:
        found = [self._paused or self._segment()] if self._counts() else []
        self._before.clear()
        self._before.extend(self._speech[len(self._speech) - self._silent_windows :])
        self._speech, self._paused, self._silent_windows = [], None, 0
        return found
