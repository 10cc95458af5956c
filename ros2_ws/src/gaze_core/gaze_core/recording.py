"""The interface that every recording's reader implements."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Protocol

from gaze_core.camera import Camera
from gaze_core.records import AudioChunk, Frame, GazeSample, Utterance


class Recording(Protocol):
    """Streams on one clock. Each method lazily reads its stream from the start.

    A stream that the recording lacks is empty. Reading a damaged file raises `InputError`.
    """

    camera: Camera
    start_ns: int
    """The first frame's stamp."""

    def frames(self) -> Iterator[Frame]: ...

    def gaze(self) -> Iterator[GazeSample]: ...

    def audio(self) -> Iterator[AudioChunk]: ...

    def utterances(self) -> Iterator[Utterance]: ...


def mark_last_chunk(chunks: Iterable[AudioChunk]) -> Iterator[AudioChunk]:
    """Set `last` on the final chunk, which tells the transcriber that the audio has ended."""
    previous = None
    for chunk in chunks:
        if previous:
            yield previous
        previous = chunk
    if previous:
        yield replace(previous, last=True)
