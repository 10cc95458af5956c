"""Builds the same queries as the graph, without ROS and without playing in real time."""

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from gaze_core.recording import Recording
from gaze_core.records import Depth, Frame, GazeSample, Query, Utterance
from gaze_tracker.queries import QueryBuilder
from gaze_tracker.recordings.recorded_queries import with_recorded_queries
from gaze_tracker.recordings.schedule import available_at_ns, depth_of
from gaze_tracker.sync.synchronizer import Synchronizer


def recording_queries(
    recording: Recording,
    utterances: Sequence[Utterance],
    builder: QueryBuilder,
    on_look: Callable[[Query], None] | None = None,
    on_depth: Callable[[Depth], None] | None = None,
) -> Iterator[Query]:
    """Yield one query for each utterance. The recording is read only as far as the last one.

    A bag's own query is reused if it was built for that question with `builder`'s settings.
    `on_look` gets a query without words for each look that lasts, and `on_depth` a bag's depth.
    """
    synchronizer = Synchronizer(builder)
    synchronizer.camera, synchronizer.on_look = recording.camera, on_look
    remaining = len(utterances)
    streams: list[Iterable[Depth | Frame | GazeSample | Utterance | Query]]
    streams = [recording.frames(), recording.gaze(), with_recorded_queries(recording, utterances)]
    if on_depth:
        streams.append(depth_of(recording))
    for record in heapq.merge(*streams, key=available_at_ns):
        if not remaining:
            return
        match record:
            case Depth():
                assert on_depth
                on_depth(record)
                continue
            case Frame():
                queries = synchronizer.add_frame(record)
            case GazeSample():
                queries = synchronizer.add_gaze(record)
            case Utterance():
                queries = synchronizer.add_utterance(record)
            case Query():
                synchronizer.offer_recorded(record)
                queries = synchronizer.add_utterance(record.utterance)
        remaining -= len(queries)
        yield from queries
    yield from synchronizer.flush()


def photograph_query(
    photograph: Frame, gaze: Sequence[GazeSample], question: str, builder: QueryBuilder
) -> Query:
    """Build the query for a question about a still image, using all of `gaze`."""
    stamps_ns = [sample.stamp_ns for sample in gaze if sample.in_frame] or [0]
    utterance = Utterance(stamps_ns[0], stamps_ns[-1], question)
    return builder.build("q1", utterance, [replace(photograph, stamp_ns=stamps_ns[0])], gaze)
