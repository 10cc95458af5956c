"""Publishes one stream of a recording, with its original stamps, as the playback clock passes."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from rclpy.duration import Duration

from gaze_core import topics
from gaze_core.messages import from_messages
from gaze_core.ros import to_messages
from gaze_core.ros.node import GraphNode, run
from gaze_core.ros.status import HOLD, Phase
from gaze_core.settings import Settings, setting
from gaze_core.topics import Topic
from gaze_tracker.recordings.settings import SOURCE_GROUPS, SourceSettings
from gaze_tracker.recordings.source import open_recording, questions_unless_spoken

_MOST_BEHIND_MS = 3000
_STEP_S = 0.05
"""A player that has fallen behind catches up in steps, so that it still reports and can stop."""


@dataclass(frozen=True)
class PlayerSettings(Settings):
    stream: str = setting(
        "camera", "What to publish.", choices=("camera", "gaze", "audio", "questions")
    )


class PlayerNode(GraphNode):
    def __init__(self) -> None:
        super().__init__("player")
        stream = self.settings(PlayerSettings).stream
        values = self.values(SOURCE_GROUPS)
        recording = open_recording(values)
        if stream == "camera":
            camera = to_messages.camera(recording.camera, recording.start_ns)
            self.publisher(topics.CAMERA).publish(camera)
            self._play(topics.FRAMES, recording.frames(), to_messages.frame, "stamp_ns")
        elif stream == "gaze":
            self._play(topics.GAZE, recording.gaze(), to_messages.gaze_sample, "stamp_ns")
        elif stream == "audio":
            self._play(topics.AUDIO, recording.audio(), to_messages.audio_chunk, "end_ns")
        else:
            questions = questions_unless_spoken(recording, SourceSettings.pick(values)) or []
            self._play(topics.UTTERANCES, iter(questions), to_messages.utterance, "end_ns")

    def _play(
        self, topic: Topic, records: Iterator[Any], to_message: Callable[[Any], Any], due: str
    ) -> None:
        self._topic, self._records, self._to_message, self._due = topic, records, to_message, due
        self._output = self.publisher(topic)
        self._next = next(records, None)
        self.status.phase = Phase.PLAYING
        self.subscribe(topics.PLAYBACK_CLOCK, self._on_clock)

    def _on_clock(self, message: Any) -> None:
        now_ns, until = from_messages.stamp_ns(message.clock), time.monotonic() + _STEP_S
        while time.monotonic() < until:
            if self._next is None:
                self.status.counts.pop(HOLD, None)
                if self._output.wait_for_all_acked(Duration(seconds=0)):
                    self.status.phase = Phase.READY
                return
            due_ns = getattr(self._next, self._due)
            self.status.counts[HOLD] = due_ns // 10**6 + _MOST_BEHIND_MS
            if due_ns > now_ns:
                return
            self._output.publish(self._to_message(self._next))
            self.count("questions" if self._topic is topics.UTTERANCES else "published")
            self._next = next(self._records, None)


def main() -> None:
    run(PlayerNode)


if __name__ == "__main__":
    main()
