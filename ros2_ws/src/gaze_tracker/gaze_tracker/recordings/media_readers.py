"""Decodes video and audio files with PyAV. An unreadable file raises `InputError`."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import av
import numpy as np

from gaze_core.clock import SECOND_NS
from gaze_core.errors import InputError
from gaze_core.files.text import require_file
from gaze_core.images import frame_from_rgb
from gaze_core.recording import mark_last_chunk
from gaze_core.records import AudioChunk, Frame


def read_video_frames(path: Path) -> Iterator[Frame]:
    """The video's frames as JPEG, rotated upright, and stamped from 0 at the first."""
    with _open_container(path) as container:
        if not container.streams.video:
            raise InputError(f"{path}: it holds no video.")
        for frame in container.decode(video=0):
            pixels = np.rot90(frame.to_ndarray(format="rgb24"), frame.rotation // 90)
            stamp_ns = _presentation_time_ns(frame, path) - _start_time_ns(container)
            yield frame_from_rgb(stamp_ns, np.ascontiguousarray(pixels))


def duration_ns(path: Path) -> int:
    """The duration in the container's header, or 0 if it has none."""
    with _open_container(path) as container:
        return int(container.duration or 0) * SECOND_NS // av.time_base


def has_audio(path: Path) -> bool:
    with _open_container(path) as container:
        return bool(container.streams.audio)


def read_audio_chunks(path: Path) -> Iterator[AudioChunk]:
    """Mono audio, stamped from 0 at the first video frame, or at the start of an audio file."""
    with _open_container(path) as container:
        if not container.streams.audio:
            raise InputError(f"{path}: it holds no audio.")
        start_ns = _start_time_ns(container)
        frames = container.decode(audio=0)
        yield from mono_chunks(
            (_presentation_time_ns(frame, path) - start_ns, frame) for frame in frames
        )


def mono_chunks(frames: Iterable[tuple[int, av.AudioFrame]]) -> Iterator[AudioChunk]:
    """Convert (stamp_ns, frame) pairs of any layout to mono chunks. The final one has `last`."""
    resampler = av.AudioResampler("s16", "mono")
    return mark_last_chunk(
        AudioChunk(stamp_ns, mono.sample_rate, mono.to_ndarray()[0].astype(np.int16))
        for stamp_ns, frame in frames
        for mono in resampler.resample(frame)
    )


@contextmanager
def _open_container(path: Path) -> Iterator[Any]:
    require_file(path)
    try:
        # A file may really be a playlist, and FFmpeg must not fetch its URLs.
        with av.open(str(path.resolve()), options={"protocol_whitelist": "file"}) as container:
            yield container
    except av.FFmpegError as error:
        raise InputError(f"{path}: cannot be read as video or audio: {error.strerror}.") from None


def _start_time_ns(container: Any) -> int:
    stream = (container.streams.video or container.streams.audio)[0]
    return int((stream.start_time or 0) * stream.time_base * SECOND_NS)


def _presentation_time_ns(frame: Any, path: Path) -> int:
    if frame.pts is None:
        raise InputError(f"{path}: its frames have no times. Put it in a container such as MP4.")
    return int(frame.pts * frame.time_base * SECOND_NS)
