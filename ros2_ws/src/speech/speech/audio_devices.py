"""This machine's microphones and loudspeakers, through PortAudio."""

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
_BLOCK_S = 0.05


def microphone_chunks(name: str) -> Iterator[AudioChunk]:
    """Each is stamped by how much sound has been captured since."""
    with _opened(name, "input") as stream:
        rate_hz = round(stream.samplerate)
        while True:
            samples, _ = stream.read(round(MICROPHONE_BLOCK_S * rate_hz))
            since_ns = (len(samples) + stream.read_available) * SECOND_NS // rate_hz
            yield AudioChunk(time.time_ns() - since_ns, rate_hz, samples[:, 0])


def play(
    name: str, sound: AudioChunk, begins: Callable[[int], None], goes_on: Callable[[], bool]
) -> None:
    """`begins` is told how many nanoseconds remain until the sound is heard."""
    with _opened(name, "output") as stream:
        samples = soxr.resample(sound.samples, sound.rate_hz, stream.samplerate)
        begins(to_ns(stream.latency))
        for block in np.array_split(samples, 1 + len(samples) // (_BLOCK_S * stream.samplerate)):
            if not goes_on():
                stream.abort()
                return
            stream.write(block)


def probe_device(name: str, kind: str) -> str:
    """The device's full name, once it has opened. `kind` is input or output."""
    with _opened(name, kind) as stream:
        return str(_library().query_devices(stream.device)["name"])


@contextmanager
def _opened(name: str, kind: str) -> Iterator[Any]:
    library = _library()
    device = None if name == "default" else int(name) if name.isdecimal() else name
    make = library.InputStream if kind == "input" else library.OutputStream
    try:
        with make(device=device, channels=1, dtype="int16") as stream:
            yield stream
    except (library.PortAudioError, ValueError) as error:
        # PortAudio lists devices only as it starts, and would never find one that is plugged in.
        library._terminate()
        library._initialize()
        found = [each["name"] for each in library.query_devices() if each[f"max_{kind}_channels"]]
        what = "microphone" if kind == "input" else "speaker"
        raise InputError(
            f"The {what} '{name}' is not working ({one_line(error)}). "
            f"This machine has {', '.join(found) or 'none'}."
        ) from None


def _library() -> Any:
    try:
        import sounddevice
    except OSError:
        raise InputError(
            "Sound needs PortAudio. On Ubuntu or Debian: sudo apt install libportaudio2"
        ) from None
    return sounddevice
