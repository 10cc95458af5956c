"""Any recording as a bag of the graph's own topics, without ROS."""

import heapq
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.typesys.store import Typestore

from gaze_core import topics
from gaze_core.errors import InputError
from gaze_core.messages.to_messages import StreamMessages
from gaze_core.records import Utterance
from gaze_tracker.recordings.bag_writer import BagWriter
from gaze_tracker.recordings.recording import Recording


def write_bag(
    recording: Recording, questions: Sequence[Utterance], path: Path, store: Typestore
) -> None:
    """Each message is logged when it would have been published, so `ros2 bag play` keeps pace."""
    make = StreamMessages(store.types.__getitem__, np.asarray)
    start_ns = recording.start_ns
    streams: dict[topics.Topic, Iterator[tuple[int, Any]]] = {
        topics.CAMERA: iter([(start_ns, make.camera(recording.camera, start_ns))]),
        topics.FRAMES: ((each.stamp_ns, make.frame(each)) for each in recording.frames()),
        topics.GAZE: ((each.stamp_ns, make.gaze_sample(each)) for each in recording.gaze()),
        topics.AUDIO: ((each.end_ns, make.audio_chunk(each)) for each in recording.audio()),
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
