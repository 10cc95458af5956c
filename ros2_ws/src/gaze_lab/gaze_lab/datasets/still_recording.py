"""A pointer's trace over a still picture, as a recording."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

from gaze_core.camera import Camera
from gaze_core.clock import SECOND_NS
from gaze_core.records import AudioChunk, Frame, GazeSample, Utterance

PERIOD_NS = SECOND_NS // 100
_FRAME_PERIOD_NS = SECOND_NS // 2


class StillRecording:
    def __init__(self, picture: Frame, gaze: list[GazeSample], start_ns: int, end_ns: int) -> None:
        self.camera, self.start_ns = Camera(picture.width_px, picture.height_px), start_ns
        self._picture, self._gaze, self._end_ns = picture, gaze, end_ns

    def frames(self) -> Iterator[Frame]:
        stamps_ns = range(self.start_ns, self._end_ns + _FRAME_PERIOD_NS, _FRAME_PERIOD_NS)
        return (replace(self._picture, stamp_ns=each) for each in stamps_ns)

    def gaze(self) -> Iterator[GazeSample]:
        return iter(self._gaze)

    def audio(self) -> Iterator[AudioChunk]:
        return iter(())

    def utterances(self) -> Iterator[Utterance]:
        return iter(())


def evenly_sampled(moves: Iterable[GazeSample], start_ns: int, end_ns: int) -> list[GazeSample]:
    """A mouse reports only when it moves. Between reports it stays where it was."""
    pending = sorted(moves, key=lambda each: each.stamp_ns, reverse=True)
    last, samples = GazeSample(0, math.nan, math.nan, valid=False), []
    for stamp_ns in range(start_ns, end_ns + PERIOD_NS, PERIOD_NS):
        while pending and pending[-1].stamp_ns <= stamp_ns:
            last = pending.pop()
        samples.append(replace(last, stamp_ns=stamp_ns))
    return samples
