"""Publishes one of this machine's microphones, and opens it again when it fails."""

import time
from threading import Thread

from rclpy.executors import Executor

from gaze_core import topics
from gaze_core.errors import InputError
from gaze_core.ros import to_messages
from gaze_core.ros.node import GraphNode, run
from speech.audio_devices import microphone_chunks
from speech.settings import AudioSettings

_RETRY_S, _STALL_S = 1.0, 3.0


class MicrophoneNode(GraphNode):
    def __init__(self) -> None:
        super().__init__("microphone")
        self._name = self.settings(AudioSettings).microphone or "default"
        self._audio = self.publisher(topics.AUDIO)
        self._fault, self._heard_at = "", time.monotonic()
        self._worker = Thread(target=self._listen, daemon=True)
        self.follow_controls()
        self.every(0.25, self._report)

    def start(self) -> None:
        self._worker.start()

    def stop(self, executor: Executor) -> None:
        self._worker.join(_STALL_S)

    def _listen(self) -> None:
        while not self.done:
            try:
                for chunk in microphone_chunks(self._name):
                    if self.done:
                        return
                    self._fault, self._heard_at = "", time.monotonic()
                    if not self.controls.paused:
                        self._audio.publish(to_messages.audio_chunk(chunk))
            except InputError as error:
                self._fault = str(error)
                time.sleep(_RETRY_S)

    def _report(self) -> None:
        stalled = time.monotonic() - self._heard_at > _STALL_S
        self.report(self._fault or ("The microphone has stopped sending." if stalled else ""))


def main() -> None:
    run(MicrophoneNode)


if __name__ == "__main__":
    main()
