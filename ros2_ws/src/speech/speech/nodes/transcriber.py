"""Publishes what is said on the audio topic."""

from queue import SimpleQueue
from threading import Thread
from typing import Any

from rclpy.executors import Executor

from gaze_core import from_messages, topics
from gaze_core.ros import to_messages
from gaze_core.ros.node import GraphNode, run
from gaze_core.ros.status import Phase
from speech.segmenter import Segment
from speech.settings import SpeechSettings
from speech.transcriber import Transcriber


class TranscriberNode(GraphNode):
    """Whisper runs on its own thread, so that sound keeps coming in."""

    def __init__(self) -> None:
        super().__init__("transcriber")
        self._settings = self.settings(SpeechSettings)
        self._segments: SimpleQueue[Segment | Phase | None] = SimpleQueue()
        self._worker = Thread(target=self._transcribe, daemon=True)
        self._utterances = self.publisher(topics.UTTERANCES)
        self.subscribe(topics.AUDIO, self._on_audio)

    def start(self) -> None:
        self._transcriber = Transcriber(self._settings)
        self._transcriber.whisper.warm_up()
        self.status.phase = Phase.PLAYING
        self._worker.start()

    def stop(self, executor: Executor) -> None:
        self.done = True
        self._segments.put(None)
        self._worker.join()

    def _on_audio(self, message: Any) -> None:
        chunk = from_messages.audio_chunk(message)
        for segment in self._transcriber.segmenter.add(chunk):
            self._segments.put(segment)
        self._segments.put(Phase.READY if chunk.last else Phase.PLAYING)

    def _transcribe(self) -> None:
        while (work := self._segments.get()) is not None and not self.done:
            if isinstance(work, Phase):
                self.status.phase = work
                continue
            try:
                utterance = self._transcriber.whisper.transcribe(work)
            except RuntimeError as error:
                self.warn(f"Whisper failed on a stretch of speech: {error}")
                continue
            if utterance:
                self.count("questions")
                self._utterances.publish(to_messages.utterance(utterance))


def main() -> None:
    run(TranscriberNode)


if __name__ == "__main__":
    main()
