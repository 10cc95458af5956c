"""Publishes what is said on the audio topic."""

from queue import SimpleQueue
from threading import Thread
from typing import Any

from rclpy.executors import Executor

from gaze_core import from_messages, topics
from gaze_core.ros import to_messages
from gaze_core.ros.node import GraphNode, run
from gaze_core.ros.status import HOLD
from speech.segmenter import Segment
from speech.settings import SpeechSettings
from speech.transcriber import Transcriber

_MOST_BEHIND_MS = 15_000


class TranscriberNode(GraphNode):
    """Whisper runs on its own thread, so that sound keeps coming in."""

    def __init__(self) -> None:
        super().__init__("transcriber")
        self._settings = self.settings(SpeechSettings)
        self._segments: SimpleQueue[list[Segment] | None] = SimpleQueue()
        self._worker = Thread(target=self._work, daemon=True)
        self._utterances = self.publisher(topics.UTTERANCES)
        self.subscribe(topics.AUDIO, self._on_audio)

    def start(self) -> None:
        self._transcriber = Transcriber(self._settings)
        self._transcriber.whisper.warm_up()
        self._worker.start()

    def stop(self, executor: Executor) -> None:
        self._segments.put(None)
        self._worker.join()

    def _on_audio(self, message: Any) -> None:
        self._segments.put(self._transcriber.segmenter.add(from_messages.audio_chunk(message)))

    def _work(self) -> None:
        while (segments := self._segments.get()) is not None and not self.done:
            for segment in segments:
                self.status.counts[HOLD] = segment.end_ns // 10**6 + _MOST_BEHIND_MS
                self._transcribe(segment)
                del self.status.counts[HOLD]
            self.count("chunks heard")

    def _transcribe(self, segment: Segment) -> None:
        try:
            utterance = self._transcriber.whisper.transcribe(segment)
        except RuntimeError as error:
            self.warn(f"Whisper failed on a stretch of speech: {error}")
            return
        if utterance:
            self.count("questions")
            self._utterances.publish(to_messages.utterance(utterance))


def main() -> None:
    run(TranscriberNode)


if __name__ == "__main__":
    main()
