"""Opens a recording, and publishes its streams with their own stamps as the playback clock runs."""

import time
from typing import Any

from sensor_msgs.msg import CameraInfo

from gaze_core import topics
from gaze_core.clock import to_ns
from gaze_core.node_state import Phase, RecordingInfo
from gaze_core.node_type import NodeType
from gaze_core.records import AudioChunk, Depth, Frame, GazeSample, Query, Utterance
from gaze_core.ros.codecs import to_messages
from gaze_core.ros.node import GraphNode
from gaze_core.ros.publishers import RecordPublisher
from gaze_core.ros.spin import run_node
from gaze_tracker.node_types import PLAYER
from gaze_tracker.recordings.recorded_queries import with_recorded_queries
from gaze_tracker.recordings.schedule import Schedule
from gaze_tracker.recordings.settings import SourceSettings
from gaze_tracker.recordings.source import open_recording, questions_unless_spoken

_MAX_LAG_NS = to_ns(3.0)
_MAX_CALLBACK_S = 0.05
"""A player that has fallen behind catches up in steps, so that it can still report and stop."""


class PlayerNode(GraphNode):
    def __init__(self, node_type: NodeType = PLAYER) -> None:
        super().__init__(node_type)
        self._camera = self.outputs.of_messages(CameraInfo, topics.CAMERA)
        self._streams: dict[type, RecordPublisher[Any]] = {
            Frame: self.outputs.of_records(topics.FRAMES),
            GazeSample: self.outputs.of_records(topics.GAZE),
            AudioChunk: self.outputs.of_records(topics.AUDIO),
            Depth: self.outputs.of_records(topics.RECORDED_DEPTH),
            Utterance: self.outputs.of_records(topics.UTTERANCES),
            Query: self.outputs.of_records(topics.RECORDED_QUERIES),
        }
        self._has_begun = False
        self.subscribe(topics.PLAYBACK_CLOCK, self._on_clock)

    def start(self) -> None:
        recording = open_recording(self.values)
        questions = questions_unless_spoken(recording, SourceSettings.pick(self.values))
        self._schedule = Schedule(recording, with_recorded_queries(recording, questions or []))
        self.use_camera_frame(recording.camera.frame_id)
        self._calibration = to_messages.camera(recording.camera, recording.start_ns)
        self._camera.publish(self._calibration)
        self.state.recording = RecordingInfo(recording.start_ns, questions is None)
        self.state.phase = Phase.PLAYING

    def _on_clock(self, now_ns: int) -> None:
        if not self._has_begun:  # A node that was just starting may have missed the first.
            self._has_begun = True
            self._camera.publish(self._calibration)
        deadline = time.monotonic() + _MAX_CALLBACK_S
        while (due_ns := self._schedule.next_due_ns()) is not None:
            self.state.playback_limit_ns = due_ns + _MAX_LAG_NS
            if due_ns > now_ns or time.monotonic() > deadline:
                return
            record = self._schedule.pop()
            if isinstance(record, Frame):  # Users' nodes pair the two by their stamps.
                self._calibration.header.stamp = to_messages.time(record.stamp_ns)
                self._camera.publish(self._calibration)
            self._streams[type(record)].publish(record)
            self.state.counts.frames += isinstance(record, Frame)
            self.state.counts.audio_chunks += isinstance(record, AudioChunk)
            self.state.counts.questions += isinstance(record, Utterance | Query)
        self.state.playback_limit_ns = None
        if all(publisher.all_acknowledged() for publisher in self._streams.values()):
            self.state.phase = Phase.READY


def main() -> None:
    run_node(PlayerNode)


if __name__ == "__main__":
    main()
