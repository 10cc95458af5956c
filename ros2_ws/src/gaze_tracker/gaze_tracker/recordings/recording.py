"""What every kind of recording offers."""

from collections.abc import Iterator
from typing import Protocol

from gaze_core.camera import Camera
from gaze_core.records import AudioChunk, Frame, GazeSample, Utterance


class Recording(Protocol):
    """Streams are read lazily, each from its start, and share one clock."""

    camera: Camera
    start_ns: int
    """The first frame's stamp."""

    def frames(self) -> Iterator[Frame]: ...

    def gaze(self) -> Iterator[GazeSample]: ...

    def audio(self) -> Iterator[AudioChunk]: ...

    def utterances(self) -> Iterator[Utterance]: ...
