"""Any recording as a bag of the graph's own topics, without ROS."""

import heapq
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.typesys.store import Typestore

from gaze_core import images, topics
from gaze_core.camera import Camera
from gaze_core.clock import SECOND_NS
from gaze_core.errors import InputError
from gaze_core.records import AudioChunk, Frame, GazeSample, Utterance
from gaze_tracker.recordings.bag_writer import BagWriter
from gaze_tracker.recordings.recording import Recording

_SILENCE = AudioChunk(0, 0, np.zeros(0, np.int16))


def write_bag(
    recording: Recording, questions: Sequence[Utterance], path: Path, store: Typestore
) -> None:
    """Each message is logged when it would have been published, so `ros2 bag play` keeps pace."""
    make = _Messages(store)
    streams: dict[topics.Topic, Iterator[tuple[int, Any]]] = {
        topics.CAMERA: iter([(recording.start_ns, make.camera(recording))]),
        topics.FRAMES: ((each.stamp_ns, make.frame(each)) for each in recording.frames()),
        topics.GAZE: ((each.stamp_ns, make.gaze(each)) for each in recording.gaze()),
        topics.AUDIO: ((each.end_ns, make.audio(each)) for each in recording.audio()),
        topics.UTTERANCES: ((each.end_ns, make.utterance(each)) for each in questions),
    }
    by_type = {topic.type: topic for topic in streams}
    bag = BagWriter(path, [(f"/askgaze/{topic.name}", topic) for topic in streams], store)
    full = False
    try:
        for due_ns, message in heapq.merge(*streams.values(), key=lambda each: each[0]):
            kind = message.__msgtype__
            bag.write(by_type[kind], max(0, due_ns), bytes(store.serialize_cdr(message, kind)))
    except OSError as error:
        full = True
        raise InputError(f"{path}: only its start was written: {error.strerror}.") from None
    finally:
        bag.close(full)


class _Messages:
    """As `gaze_core.ros.to_messages`, in the types of `rosbags`, which have no defaults."""

    def __init__(self, store: Typestore) -> None:
        self._types: dict[str, Any] = store.types

    def camera(self, recording: Recording) -> Any:
        lens: Camera = recording.camera
        return self._types[topics.CAMERA.type](
            self._header(recording.start_ns), lens.height_px, lens.width_px, lens.distortion_model,
            np.array(lens.distortion, float), lens.matrix.ravel(), np.eye(3).ravel(),
            lens.projection.ravel(), 0, 0,
            self._types["sensor_msgs/msg/RegionOfInterest"](0, 0, 0, 0, False),
        )  # fmt: skip

    def frame(self, frame: Frame) -> Any:
        form, data = images.format_of(frame.data), np.frombuffer(frame.data, np.uint8)
        return self._types[topics.FRAMES.type](self._header(frame.stamp_ns), form, data)

    def gaze(self, s: GazeSample) -> Any:
        kind = self._types[topics.GAZE.type]
        return kind(self._header(s.stamp_ns), s.x, s.y, s.valid, s.confidence)

    def audio(self, chunk: AudioChunk) -> Any:
        kind = self._types[topics.AUDIO.type]
        return kind(self._header(chunk.stamp_ns), chunk.rate_hz, chunk.samples, chunk.last)

    def utterance(self, said: Utterance) -> Any:
        word = self._types["gaze_interfaces/msg/Word"]
        words = [
            word(text=each.text, start=self._time(each.start_ns), end=self._time(each.end_ns))
            for each in said.words
        ]
        return self._types[topics.UTTERANCES.type](
            self._header(said.start_ns), self._time(said.end_ns), said.text, words,
            self.audio(said.sound or _SILENCE),
        )  # fmt: skip

    def _header(self, stamp_ns: int) -> Any:
        return self._types["std_msgs/msg/Header"](self._time(stamp_ns), topics.CAMERA_FRAME)

    def _time(self, stamp_ns: int) -> Any:
        return self._types["builtin_interfaces/msg/Time"](*divmod(stamp_ns, SECOND_NS))
