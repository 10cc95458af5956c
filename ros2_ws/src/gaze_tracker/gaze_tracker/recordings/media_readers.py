"""Frames and sound out of video and audio files."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import av
import numpy as np

from gaze_core.clock import SECOND_NS
from gaze_core.errors import InputError
from gaze_core.files.text import require_file
from gaze_core.images import frame_from_rgb
from gaze_core.records import AudioChunk, Frame


def video_frames(path: Path) -> Iterator[Frame]:
    """Frames as JPEG, upright, stamped from the first."""
    with _opened(path) as container:
        if not container.streams.video:
            raise InputError(f"{path}: it holds no video.")
        for picture in container.decode(video=0):
            pixels = np.rot90(picture.to_ndarray(format="rgb24"), picture.rotation // 90)
            stamp_ns = _time_ns(picture, path) - _zero_ns(container)
            yield frame_from_rgb(stamp_ns, np.ascontiguousarray(pixels))


def duration_ns(path: Path) -> int:
    """How long a file says it is; 0 if it does not say."""
    with _opened(path) as container:
        return int(container.duration or 0) * SECOND_NS // av.time_base


def has_sound(path: Path) -> bool:
    with _opened(path) as container:
        return bool(container.streams.audio)


def read_audio_chunks(path: Path) -> Iterator[AudioChunk]:
    """Sound stamped from the file's first frame, or from its own start if it has no video."""
    with _opened(path) as container:
        if not container.streams.audio:
            raise InputError(f"{path}: it holds no sound.")
        zero_ns = _zero_ns(container)
        sounds = container.decode(audio=0)
        yield from mono_chunks((_time_ns(sound, path) - zero_ns, sound) for sound in sounds)


def mono_chunks(sounds: Iterable[tuple[int, av.AudioFrame]]) -> Iterator[AudioChunk]:
    """Stamped frames of any layout as mono chunks, the final one marked as the last."""
    resampler = av.AudioResampler("s16", "mono")
    held = None
    for stamp_ns, sound in sounds:
        for mono in resampler.resample(sound):
            if held:
                yield held
            held = AudioChunk(stamp_ns, mono.sample_rate, mono.to_ndarray()[0].astype(np.int16))
    if held:
        yield replace(held, last=True)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    require_file(path)
    try:
        # A playlist in disguise must not make FFmpeg fetch anything.
        with av.open(str(path.resolve()), options={"protocol_whitelist": "file"}) as container:
            yield container
    except av.FFmpegError as error:
        raise InputError(f"{path}: cannot be read as video or sound: {error.strerror}.") from None


def _zero_ns(container: Any) -> int:
    stream = (container.streams.video or container.streams.audio)[0]
    return int((stream.start_time or 0) * stream.time_base * SECOND_NS)


def _time_ns(frame: Any, path: Path) -> int:
    if frame.pts is None:
        raise InputError(f"{path}: its frames have no times. Put it in a container such as MP4.")
    return int(frame.pts * frame.time_base * SECOND_NS)
