"""Writes any recording as a bag of the graph's topics, without needing ROS."""

import heapq
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.typesys.store import Typestore

from gaze_core import topics
from gaze_core.errors import InputError
from gaze_core.messages.to_messages import MessageBuilder
from gaze_core.recording import Recording
from gaze_core.records import Utterance
from gaze_tracker.recordings.bag_reader import BagRecording
from gaze_tracker.recordings.bag_writer import BagWriter
from gaze_tracker.recordings.schedule import depth_of


def write_bag(
    recording: Recording, questions: Sequence[Utterance], path: Path, store: Typestore
) -> None:
    """Write a new bag at `path`, or raise `InputError` if that exists or the disk fills.

    Each message is logged when it would have been published, so `ros2 bag play` keeps real time.
    """
    builder = MessageBuilder(store.types.__getitem__, np.asarray)
    builder.frame_id = recording.camera.frame_id or builder.frame_id
    start_ns = recording.start_ns
    streams: dict[topics.Topic[Any], Iterator[tuple[int, Any]]] = {
        topics.CAMERA: iter([(start_ns, builder.camera(recording.camera, start_ns))]),
        topics.FRAMES: ((frame.stamp_ns, builder.frame(frame)) for frame in recording.frames()),
        topics.GAZE: ((gaze.stamp_ns, builder.gaze_sample(gaze)) for gaze in recording.gaze()),
        topics.AUDIO: ((chunk.end_ns, builder.audio_chunk(chunk)) for chunk in recording.audio()),
        topics.UTTERANCES: (
            (question.end_ns, builder.utterance(question)) for question in questions
        ),
    }
    if isinstance(recording, BagRecording) and recording.reuses_queries:
        streams[topics.QUERIES] = (
            (query.utterance.end_ns, builder.query(query))
            for query in recording.queries()
            if query.settings and query.utterance in questions
        )
    if next(depth_of(recording), None):
        images = depth_of(recording)
        streams[topics.USED_DEPTH] = ((depth.stamp_ns, builder.depth(depth)) for depth in images)
    topic_by_type = {topic.type: topic for topic in streams}
    bag = BagWriter(path, [(f"/askgaze/{topic.name}", topic) for topic in streams], store)
    disk_is_full = False
    try:
        for log_ns, message in heapq.merge(*streams.values(), key=lambda logged: logged[0]):
            message_type = message.__msgtype__
            data = bytes(store.serialize_cdr(message, message_type))
            bag.write(topic_by_type[message_type], max(0, log_ns), data)
    except OSError as error:
        disk_is_full = True
        raise InputError(f"{path}: only its start was written: {error.strerror}.") from None
    finally:
        bag.close(disk_is_full)
