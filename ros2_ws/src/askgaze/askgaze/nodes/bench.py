"""Stands in for a headset and its wearer, and times what comes back."""

import json
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from threading import Thread
from typing import Any

from rclpy.executors import Executor

from askgaze.configuration import FindingsSettings
from askgaze.nodes.roster import Roster
from gaze_core import topics
from gaze_core.clock import to_s
from gaze_core.messages import from_messages
from gaze_core.records import AudioChunk, Frame
from gaze_core.ros import to_messages
from gaze_core.ros.node import GraphNode, run
from gaze_core.ros.status import PROCESS
from gaze_lab.bench.latency_benchmark import GraphOutputs, LatencyBenchmark
from gaze_lab.bench.spoken_questions import SensorRecord, SpokenQuestion, sent_at_ns

_REPORTED_WITHIN_S = 0.6


class BenchNode(GraphNode):
    def __init__(self) -> None:
        super().__init__("bench")
        self._path = Path(self.settings(FindingsSettings).findings)
        self._contest = LatencyBenchmark.pick(self.values(LatencyBenchmark.GROUPS))
        self._roster = Roster(self)
        self._seen = GraphOutputs(0)
        self._fault: BaseException | None = None
        self._thread = Thread(target=self._work, daemon=True)
        self.sent = {"gaze samples": 0, "frames": 0}
        self._frames, self._gaze, self._audio = map(
            self.publisher, (topics.FRAMES, topics.GAZE, topics.AUDIO)
        )
        self.subscribe(topics.UTTERANCES, self._on_utterance)
        self.subscribe(topics.PARTIAL_ANSWERS, self._on_answer)
        self.subscribe(topics.ANSWERS, self._on_answer)
        self.subscribe(topics.ANSWER_AUDIO, lambda _: self._seen.sounds.append(self._now_ns()))

    def start(self) -> None:
        self._thread.start()

    def stop(self, executor: Executor) -> None:
        self._thread.join()
        if self._fault:
            raise self._fault

    def play(
        self, turn: SpokenQuestion, is_over: Callable[[GraphOutputs, float], bool]
    ) -> GraphOutputs:
        seen = self._seen = GraphOutputs(time.time_ns())
        for record in turn.records():
            if self.done:
                raise KeyboardInterrupt
            time.sleep(max(0.0, to_s(sent_at_ns(record) - self._now_ns())))
            self._send(replace(record, stamp_ns=seen.zero_ns + record.stamp_ns))
            if isinstance(record, Frame) and is_over(seen, to_s(self._now_ns())):
                break
        return seen

    def process_ids(self) -> dict[str, int]:
        return {name: each.counts[PROCESS] for name, each in self._roster.statuses.items()}

    def reported(self, what: str) -> int:
        time.sleep(_REPORTED_WITHIN_S)
        return self._roster.statuses["synchronizer"].counts.get(what, 0)

    def _work(self) -> None:
        try:
            while self._roster.waiting_for() and not self.done:
                time.sleep(0.1)
            self._path.write_text(json.dumps(self._contest.run(self)))
        except BaseException as fault:  # It is raised again on the node's own thread.
            self._fault = fault
        self.done = True

    def _send(self, record: SensorRecord) -> None:
        if isinstance(record, AudioChunk):
            self._audio.publish(to_messages.audio_chunk(record))
        elif isinstance(record, Frame):
            self._frames.publish(to_messages.frame(record))
            self.sent["frames"] += 1
        else:
            self._gaze.publish(to_messages.gaze_sample(record))
            self.sent["gaze samples"] += 1

    def _on_utterance(self, message: Any) -> None:
        self._seen.heard.append((self._now_ns(), from_messages.utterance(message)))

    def _on_answer(self, message: Any) -> None:
        self._seen.answers.append((self._now_ns(), from_messages.answer(message)))

    def _now_ns(self) -> int:
        return time.time_ns() - self._seen.zero_ns


def main() -> None:
    run(BenchNode)


if __name__ == "__main__":
    main()
