"""Reads a rosbag2 bag, in MCAP or sqlite3, recorded by askgaze or by any other tool."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from itertools import starmap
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
from gaze_core.recording import mark_last_chunk
from gaze_core.records import Answer, AudioChunk, Frame, GazeSample, Query, Utterance
from gaze_core.topics import Topic
from gaze_core.transforms import TransformTree
from gaze_tracker.external_audio import (
    AUDIO_INFO_TYPE,
    AUDIO_TYPES,
    AudioConverter,
    audio_info_topic_for,
)
from gaze_tracker.external_gaze import GAZE_TYPES, GazeConverter
from gaze_tracker.recordings.bag_recovery import (
    FORMAT_KEY,
    FORMAT_VERSION,
    UNFINISHED_MARKER,
    recover_if_unfinished,
)
from gaze_tracker.recordings.settings import ExternalGazeSettings, TopicSettings

IMAGE_TYPES = (topics.FRAMES.type, "sensor_msgs/msg/Image")
_OVERLAY_TOPICS = (topics.OVERLAY.name, topics.OVERLAY_JPEG.name, topics.VIEWS.name)


def is_bag(path: Path) -> bool:
    """Whether `path` is a bag's folder, even an unfinished one, or a bag's storage file."""
    is_bag_folder = (path / "metadata.yaml").exists() or (path / UNFINISHED_MARKER).exists()
    return is_bag_folder or path.suffix in (".mcap", ".db3")


class BagRecording:
    """A `Recording` of a bag, which is recovered first if its recorder was killed.

    Topics are found by message type. If several share a type, a setting must name one.
    """

    def __init__(
        self,
        path: Path,
        settings: TopicSettings | None = None,
        external_gaze: ExternalGazeSettings | None = None,
    ) -> None:
        settings = settings or TopicSettings()
        self._path = path
        self._external_gaze = external_gaze or ExternalGazeSettings()
        self._span_ns: tuple[int | None, int | None] = None, None
        recover_if_unfinished(path if path.is_dir() else path.parent)
        with self._open_reader() as reader:
            self._topic_types = {c.topic: c.msgtype for c in reader.connections if c.msgcount}
        _check_version(path)
        self._image_topic = self._find_topic(IMAGE_TYPES, settings.image_topic, "--image-topic")
        # A robot's bag has points and poses that are not gaze, so those must be named.
        gaze_types = GAZE_TYPES if settings.gaze_topic else (topics.GAZE.type,)
        self._gaze_topic = self._find_topic(gaze_types, settings.gaze_topic, "--gaze-topic")
        # audio_capture publishes the same audio with and without stamps.
        best_type = [t for t in AUDIO_TYPES if t in self._topic_types.values()][:1]
        audio_types = AUDIO_TYPES if settings.audio_topic else tuple(best_type)
        self._audio_topic = self._find_topic(audio_types, settings.audio_topic, "--audio-topic")
        first = next(self.frames(), None)
        if first is None or self._image_topic is None:
            contents = ", ".join(self._topic_types) or "no messages"
            raise InputError(f"{path}: the bag has no scene images. It holds {contents}.")
        self.start_ns = first.stamp_ns

        info_topic = settings.camera_info_topic_for(self._image_topic)
        if settings.camera_info_topic or info_topic in self._topic_types:
            self._find_topic((topics.CAMERA.type,), info_topic, "--camera-info-topic")
        info = next(self._messages(info_topic), None)
        camera = Camera(first.width_px, first.height_px)
        camera = from_messages.camera(info) if info and info.width else camera
        frame_id = next(self._messages(self._image_topic)).header.frame_id
        self.camera = replace(camera, frame_id=frame_id or camera.frame_id)
        self._transforms = TransformTree()
        self._warned = False
        converter, sample = (
            GazeConverter(self._external_gaze),
            next(self._messages(self._gaze_topic), None),
        )
        if sample and converter.needs_transform(sample, self.camera):
            for topic in (topics.STATIC_TRANSFORMS, topics.TRANSFORMS):
                for message in self._messages(topic.name):
                    self._transforms.add(message.transforms, topic is topics.STATIC_TRANSFORMS)
        next(self.gaze(), None)  # Reports ambiguous gaze units now, and not during playback.

    def between(self, start_ns: int, end_ns: int) -> "BagRecording":
        """A view of the messages that were logged between two times."""
        part = copy(self)
        part._span_ns = start_ns, end_ns
        part.start_ns = next((frame.stamp_ns for frame in part.frames()), start_ns)
        return part

    def frames(self) -> Iterator[Frame]:
        try:
            yield from map(from_messages.frame, self._messages(self._image_topic))
        except InputError as error:
            raise InputError(f"{self._path}, {self._image_topic}: {error}") from None

    def gaze(self) -> Iterator[GazeSample]:
        converter = GazeConverter(self._external_gaze, self._transforms)
        for message in self._messages(self._gaze_topic):
            sample = converter.sample(message, self.camera)
            if converter.warning and not self._warned:
                self._warned = True
                print(f"{self._path}: {converter.warning}", file=sys.stderr)
            yield sample

    def audio(self) -> Iterator[AudioChunk]:
        converter, info_topic = AudioConverter(), audio_info_topic_for(self._audio_topic or "")
        if self._topic_types.get(info_topic) == AUDIO_INFO_TYPE:
            converter.info = next(self._messages(info_topic), None)
        return mark_last_chunk(starmap(converter.chunk, self._logged_messages(self._audio_topic)))

    def utterances(self) -> Iterator[Utterance]:
        return map(from_messages.utterance, self._graph_messages(topics.UTTERANCES))

    def queries(self) -> Iterator[Query]:
        return map(from_messages.query, self._graph_messages(topics.QUERIES))

    def answers(self) -> Iterator[Answer]:
        return map(from_messages.answer, self._graph_messages(topics.ANSWERS))

    def _graph_messages(self, topic: Topic[Any]) -> Iterator[Any]:
        """The messages of one of the graph's topics, preferring the gaze topic's namespace."""
        candidates = [
            name
            for name, message_type in self._topic_types.items()
            if message_type == topic.type and name.endswith(f"/{topic.name}")
        ]
        preferred = f"{(self._gaze_topic or '').rpartition('/')[0]}/{topic.name}"
        return self._messages(
            preferred if preferred in candidates else next(iter(candidates), None)
        )

    def _find_topic(self, types: tuple[str, ...], requested: str, flag: str) -> str | None:
        """The `requested` topic, or else the only topic of these types. Errors name `flag`."""
        candidates = [
            name for name, message_type in self._topic_types.items() if message_type in types
        ]
        if requested:
            if (name := "/" + requested.lstrip("/")) in candidates:
                return name
            others = (
                f"It has {', '.join(candidates)}." if candidates else "It has none of that type."
            )
            raise InputError(f"{self._path}: no {types[0]} on {requested}. {others}")
        candidates = [name for name in candidates if not name.endswith(_OVERLAY_TOPICS)]
        if len(candidates) > 1:
            raise InputError(f"{self._path}: choose among {', '.join(candidates)} with {flag}.")
        return candidates[0] if candidates else None

    def _messages(self, topic: str | None) -> Iterator[Any]:
        return (message for message, _ in self._logged_messages(topic))

    def _logged_messages(self, topic: str | None) -> Iterator[tuple[Any, int]]:
        if topic in self._topic_types:
            with self._open_reader() as reader:
                connections = [c for c in reader.connections if c.topic == topic]
                for connection, logged_ns, data in reader.messages(connections, *self._span_ns):
                    yield reader.deserialize(data, connection.msgtype), logged_ns

    @contextmanager
    def _open_reader(self) -> Iterator[AnyReader]:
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
