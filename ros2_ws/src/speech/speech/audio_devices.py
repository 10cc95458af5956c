"""Local microphones and loudspeakers, through PortAudio.

A device is named by `default`, its number, or part of its name. Any failure raises `InputError`.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import soxr

from gaze_core.clock import SECOND_NS, to_ns
from gaze_core.errors import InputError, one_line
from gaze_core.records import AudioChunk

MICROPHONE_BLOCK_S = 0.02
_PLAYBACK_BLOCK_S = 0.05


def microphone_chunks(name: str) -> Iterator[AudioChunk]:
    """Capture mono audio indefinitely. Stamps are corrected for the audio that is buffered."""
    with _open_stream(name, "input") as stream:
        rate_hz = round(stream.samplerate)
        while True:
            samples, _ = stream.read(round(MICROPHONE_BLOCK_S * rate_hz))
            buffered_ns = (len(samples) + stream.read_available) * SECOND_NS // rate_hz
            yield AudioChunk(time.time_ns() - buffered_ns, rate_hz, samples[:, 0])


def play(
    name: str,
    audio: AudioChunk,
    on_start: Callable[[int], None],
    should_continue: Callable[[], bool],
) -> None:
    """Play `audio`, blocking until it ends or `should_continue` returns False.

    `on_start` is called before the first block, with the output latency in nanoseconds.
    """
    with _open_stream(name, "output") as stream:
        samples = soxr.resample(audio.samples, audio.rate_hz, stream.samplerate)
        on_start(to_ns(stream.latency))
        for block in np.array_split(
            samples, 1 + len(samples) // (_PLAYBACK_BLOCK_S * stream.samplerate)
        ):
            if not should_continue():
                stream.abort()
                return
            stream.write(block)


def probe_device(name: str, direction: str) -> str:
    """Check that a device opens, and return its full name. `direction` is input or output."""
    with _open_stream(name, direction) as stream:
        return str(_import_sounddevice().query_devices(stream.device)["name"])


@contextmanager
def _open_stream(name: str, direction: str) -> Iterator[Any]:
    sounddevice = _import_sounddevice()
    device = None if name == "default" else int(name) if name.isdecimal() else name
    stream_class = sounddevice.InputStream if direction == "input" else sounddevice.OutputStream
    try:
        with stream_class(device=device, channels=1, dtype="int16") as stream:
            yield stream
    except (sounddevice.PortAudioError, ValueError) as error:
        # PortAudio lists devices only at start-up, so restart it to find any plugged in since.
        sounddevice._terminate()
        sounddevice._initialize()
        available = [
            info["name"]
            for info in sounddevice.query_devices()
            if info[f"max_{direction}_channels"]
        ]
        role = "microphone" if direction == "input" else "speaker"
        raise InputError(
            f"The {role} '{name}' is not working ({one_line(error)}). "
            f"This machine has {', '.join(available) or 'none'}."
        ) from None


def _import_sounddevice() -> Any:
    try:
        import sounddevice
    except OSError:
        raise InputError(
            "Audio needs PortAudio. On Ubuntu or Debian: sudo apt install libportaudio2"
        ) from None
    return sounddevice
