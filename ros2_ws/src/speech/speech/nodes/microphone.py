"""Publishes audio from one of this machine's microphones, and reopens it when it fails."""

import time
from threading import Thread

from rclpy.executors import Executor

from gaze_core import topics
from gaze_core.errors import InputError
from gaze_core.ros.controls import ControlsState
from gaze_core.ros.node import GraphNode
from gaze_core.ros.spin import run_node
from speech.audio_devices import microphone_chunks
from speech.node_types import MICROPHONE
from speech.settings import AudioSettings

_RETRY_DELAY_S, _STALL_S, _STATUS_PERIOD_S = 1.0, 3.0, 0.25


class MicrophoneNode(GraphNode):
    def __init__(self) -> None:
        super().__init__(MICROPHONE)
        self._device = AudioSettings.pick(self.values).microphone or "default"
        self._audio = self.outputs.of_records(topics.AUDIO)
        self._error, self._last_chunk_at = "", time.monotonic()
        self._capture_thread = Thread(target=self._capture, daemon=True)
        self._controls = ControlsState(self).follow()
        self.create_steady_timer(_STATUS_PERIOD_S, self._update_status)

    def start(self) -> None:
        self._capture_thread.start()

    def stop(self, executor: Executor) -> None:
        self._capture_thread.join(_STALL_S)

    def _capture(self) -> None:
        while not self.should_exit:
            try:
                for chunk in microphone_chunks(self._device):
                    if self.should_exit:
                        return
                    self._error, self._last_chunk_at = "", time.monotonic()
                    if not self._controls.current.paused:
                        self._audio.publish(chunk)
            except InputError as error:
                self._error = str(error)
                time.sleep(_RETRY_DELAY_S)

    def _update_status(self) -> None:
        stalled = time.monotonic() - self._last_chunk_at > _STALL_S
        self.set_warning(self._error or ("The microphone has stopped sending." if stalled else ""))


def main() -> None:
    run_node(MicrophoneNode)


if __name__ == "__main__":
    main()
