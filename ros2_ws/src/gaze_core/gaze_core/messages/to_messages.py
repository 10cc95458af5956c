"""A recording's records as messages, of rclpy or of `rosbags`, whose fields have no defaults."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaze_core import topics
from gaze_core.camera import Camera
from gaze_core.clock import SECOND_NS
from gaze_core.images import compressed_format
from gaze_core.records import AudioChunk, Frame, GazeSample, Utterance

_SILENCE = AudioChunk(0, 0, np.zeros(0, np.int16))


class StreamMessages:
    """`kind` finds a message's class by name. `sequence` makes a field's value of an array."""

    def __init__(self, kind: Callable[[str], Any], sequence: Callable[[NDArray[Any]], Any]) -> None:
        self._kind, self._sequence = cache(kind), sequence

    def time(self, stamp_ns: int) -> Any:
        sec, nanosec = divmod(stamp_ns, SECOND_NS)
        return self._kind("builtin_interfaces/msg/Time")(sec=sec, nanosec=nanosec)

    def header(self, stamp_ns: int) -> Any:
        kind = self._kind("std_msgs/msg/Header")
        return kind(stamp=self.time(stamp_ns), frame_id=topics.CAMERA_FRAME)

    def frame(self, record: Frame) -> Any:
        return self.compressed(record.stamp_ns, record.data)

    def compressed(self, stamp_ns: int, data: bytes) -> Any:
        return self._kind(topics.FRAMES.type)(
            header=self.header(stamp_ns),
            format=compressed_format(data),
            data=self._sequence(np.frombuffer(data, np.uint8)),
        )

    def camera(self, record: Camera, stamp_ns: int) -> Any:
        whole = {"x_offset": 0, "y_offset": 0, "height": 0, "width": 0, "do_rectify": False}
        return self._kind(topics.CAMERA.type)(
            header=self.header(stamp_ns),
            width=record.width_px,
            height=record.height_px,
            distortion_model=record.distortion_model,
            d=self._sequence(np.array(record.distortion, float)),
            k=record.matrix.ravel(),
            r=np.eye(3).ravel(),
            p=record.projection.ravel(),
            binning_x=0,
            binning_y=0,
            roi=self._kind("sensor_msgs/msg/RegionOfInterest")(**whole),
        )

    def gaze_sample(self, record: GazeSample) -> Any:
        return self._kind(topics.GAZE.type)(
            header=self.header(record.stamp_ns),
            x=float(record.x),
            y=float(record.y),
            valid=bool(record.valid),
            confidence=float(record.confidence),
        )

    def audio_chunk(self, record: AudioChunk) -> Any:
        return self._kind(topics.AUDIO.type)(
            header=self.header(record.stamp_ns),
            rate_hz=record.rate_hz,
            samples=self._sequence(record.samples),
            last=record.last,
        )

    def utterance(self, record: Utterance) -> Any:
        word = self._kind("gaze_interfaces/msg/Word")
        return self._kind(topics.UTTERANCES.type)(
            header=self.header(record.start_ns),
            end=self.time(record.end_ns),
            text=record.text,
            words=[
                word(text=each.text, start=self.time(each.start_ns), end=self.time(each.end_ns))
                for each in record.words
            ],
            sound=self.audio_chunk(record.sound or _SILENCE),
        )
