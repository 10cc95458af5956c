"""A rosbag2 bag, MCAP or sqlite3, ours or anyone's."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml
from rosbags.highlevel import AnyReader, AnyReaderError
from rosbags.rosbag2 import ReaderError
from rosbags.typesys import Stores, get_typestore

from gaze_core import topics
from gaze_core.camera import Camera
from gaze_core.errors import InputError, one_line
from gaze_core.messages import from_messages
from gaze_core.records import Answer, AudioChunk, Frame, GazeSample, Query, Utterance
from gaze_core.topics import Topic
from gaze_tracker.external_gaze import GAZE_TYPES, GazeConverter
from gaze_tracker.recordings.bag_recovery import FORMAT_KEY, FORMAT_VERSION, UNFINISHED, mend
from gaze_tracker.recordings.settings import ExternalGazeSettings, TopicSettings

IMAGE_TYPES = (topics.FRAMES.type, "sensor_msgs/msg/Image")
_OUR_PICTURES = (topics.OVERLAY.name, topics.OVERLAY_JPEG.name, topics.VIEWS.name)


def is_bag(path: Path) -> bool:
    inside = (path / "metadata.yaml").exists() or (path / UNFINISHED).exists()
    return inside or path.suffix in (".mcap", ".db3")


class BagRecording:
    """Topics are found by type. Where several have one type, a setting must choose."""

    def __init__(
        self,
        path: Path,
        settings: TopicSettings | None = None,
        foreign: ExternalGazeSettings | None = None,
    ) -> None:
        settings = settings or TopicSettings()
        self._path, self._foreign = path, foreign or ExternalGazeSettings()
        self._span_ns: tuple[int | None, int | None] = None, None
        mend(path if path.is_dir() else path.parent)
        with self._opened() as reader:
            self._types = {c.topic: c.msgtype for c in reader.connections if c.msgcount}
        _check_version(path)
        self._images = self._find(IMAGE_TYPES, settings.image_topic, "--image-topic")
        # A robot's bag has points and poses that are not gaze, so those must be named.
        gaze_types = GAZE_TYPES if settings.gaze_topic else (topics.GAZE.type,)
        self._gaze = self._find(gaze_types, settings.gaze_topic, "--gaze-topic")
        self._audio = self._find((topics.AUDIO.type,), settings.audio_topic, "--audio-topic")
        first = next(self.frames(), None)
        if first is None or self._images is None:
            held = ", ".join(self._types) or "no messages"
            raise InputError(f"{path}: the bag has no scene images. It holds {held}.")
        self.start_ns = first.stamp_ns

        info_topic = settings.camera_info_topic_for(self._images)
        if settings.camera_info_topic or info_topic in self._types:
            self._find((topics.CAMERA.type,), info_topic, "--camera-info-topic")
        info = next(self._messages(info_topic), None)
        self.camera = (
            from_messages.camera(info) if info else Camera(first.width_px, first.height_px)
        )
        next(self.gaze(), None)

    def between(self, start_ns: int, end_ns: int) -> "BagRecording":
        """The part that was recorded between two times."""
        part = copy(self)
        part._span_ns = start_ns, end_ns
        part.start_ns = next((each.stamp_ns for each in part.frames()), start_ns)
        return part

    def frames(self) -> Iterator[Frame]:
        try:
            yield from map(from_messages.frame, self._messages(self._images))
        except InputError as error:
            raise InputError(f"{self._path}, {self._images}: {error}") from None

    def gaze(self) -> Iterator[GazeSample]:
        return (
            GazeConverter(self._foreign).sample(each, self.camera)
            for each in self._messages(self._gaze)
        )

    def audio(self) -> Iterator[AudioChunk]:
        chunk = None
        for following in map(from_messages.audio_chunk, self._messages(self._audio)):
            if chunk:
                yield chunk
            chunk = following
        if chunk:
            yield replace(chunk, last=True)

    def utterances(self) -> Iterator[Utterance]:
        return map(from_messages.utterance, self._ours(topics.UTTERANCES))

    def queries(self) -> Iterator[Query]:
        return map(from_messages.query, self._ours(topics.QUERIES))

    def answers(self) -> Iterator[Answer]:
        return map(from_messages.answer, self._ours(topics.ANSWERS))

    def _ours(self, topic: Topic) -> Iterator[Any]:
        """The messages of one of the graph's topics, by preference in the gaze's namespace."""
        found = [
            name
            for name, kind in self._types.items()
            if kind == topic.type and name.endswith(f"/{topic.name}")
        ]
        beside = f"{(self._gaze or '').rpartition('/')[0]}/{topic.name}"
        return self._messages(beside if beside in found else next(iter(found), None))

    def _find(self, types: tuple[str, ...], wanted: str, flag: str) -> str | None:
        found = [name for name, kind in self._types.items() if kind in types]
        if wanted:
            if (name := "/" + wanted.lstrip("/")) in found:
                return name
            others = f"It has {', '.join(found)}." if found else "It has none of that type."
            raise InputError(f"{self._path}: no {types[0]} on {wanted}. {others}")
        found = [name for name in found if not name.endswith(_OUR_PICTURES)]
        if len(found) > 1:
            raise InputError(f"{self._path}: choose among {', '.join(found)} with {flag}.")
        return found[0] if found else None

    def _messages(self, topic: str | None) -> Iterator[Any]:
        if topic in self._types:
            with self._opened() as reader:
                connections = [each for each in reader.connections if each.topic == topic]
                for connection, _, data in reader.messages(connections, *self._span_ns):
                    yield reader.deserialize(data, connection.msgtype)

    @contextmanager
    def _opened(self) -> Iterator[AnyReader]:
        try:
            # sqlite3 bags from before Iron do not carry their message definitions.
            with AnyReader([self._path], default_typestore=get_typestore(Stores.LATEST)) as reader:
                yield reader
        except (AnyReaderError, ReaderError, OSError, KeyError) as error:
            raise InputError(f"{self._path}: the bag cannot be read: {one_line(error)}") from None


def _check_version(path: Path) -> None:
    if path.is_dir():
        metadata = yaml.safe_load((path / "metadata.yaml").read_bytes())
        custom = metadata["rosbag2_bagfile_information"].get("custom_data") or {}
        if str(custom.get(FORMAT_KEY, FORMAT_VERSION)) != str(FORMAT_VERSION):
            raise InputError(f"{path}: format version {custom[FORMAT_KEY]} needs a newer askgaze.")
