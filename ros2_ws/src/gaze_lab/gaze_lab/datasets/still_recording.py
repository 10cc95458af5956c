"""Presents a still image and a mouse trace as a recording."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

from gaze_core.camera import Camera
from gaze_core.clock import SECOND_NS
from gaze_core.records import AudioChunk, Frame, GazeSample, Utterance

GAZE_PERIOD_NS = SECOND_NS // 100
_FRAME_PERIOD_NS = SECOND_NS // 2


class StillRecording:
    """A `Recording` that repeats one image twice a second, with gaze and no audio."""

    def __init__(self, image: Frame, gaze: list[GazeSample], start_ns: int, end_ns: int) -> None:
        self.camera, self.start_ns = Camera(image.width_px, image.height_px), start_ns
        self._image, self._gaze, self._end_ns = image, gaze, end_ns

    def frames(self) -> Iterator[Frame]:
        stamps_ns = range(self.start_ns, self._end_ns + _FRAME_PERIOD_NS, _FRAME_PERIOD_NS)
        return (replace(self._image, stamp_ns=stamp_ns) for stamp_ns in stamps_ns)

    def gaze(self) -> Iterator[GazeSample]:
        return iter(self._gaze)

    def audio(self) -> Iterator[AudioChunk]:
        return iter(())

    def utterances(self) -> Iterator[Utterance]:
        return iter(())


def resample_mouse_trace(
    events: Iterable[GazeSample], start_ns: int, end_ns: int
) -> list[GazeSample]:
    """Resample mouse events every `GAZE_PERIOD_NS`, holding the last position between events.

    Samples before the first event are invalid.
    """
    pending = sorted(events, key=lambda sample: sample.stamp_ns, reverse=True)
    last, samples = GazeSample(0, math.nan, math.nan, valid=False), []
    for stamp_ns in range(start_ns, end_ns + GAZE_PERIOD_NS, GAZE_PERIOD_NS):
        while pending and pending[-1].stamp_ns <= stamp_ns:
            last = pending.pop()
        samples.append(replace(last, stamp_ns=stamp_ns))
    return samples
