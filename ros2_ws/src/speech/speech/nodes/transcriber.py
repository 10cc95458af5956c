"""Transcribes the audio topic into utterances, and stops the voice when the wearer barges in."""

import time
from queue import SimpleQueue
from threading import Thread
from typing import Literal

from rclpy.executors import Executor

from gaze_core import topics
from gaze_core.clock import to_ns
from gaze_core.node_state import Phase
from gaze_core.records import AudioChunk, Controls, Utterance
from gaze_core.ros.controls import ControlsState
from gaze_core.ros.graph_monitor import GraphMonitor
from gaze_core.ros.node import GraphNode
from gaze_core.ros.spin import run_node, spin_until
from speech.asr.transcriber import Transcriber
from speech.node_types import TRANSCRIBER
from speech.settings import AudioSettings, SpeechSettings
from speech.turns.push_to_talk import PushToTalkGate

_MAX_LAG_NS = to_ns(15.0)
_CATCH_UP_S = 10.0
"""For this long after a restart, audio that was transcribed before it is skipped."""
_BARGE_IN_WINDOW_S, _BARGE_IN_PERIOD_NS = 3.0, to_ns(1.0)


class TranscriberNode(GraphNode):
    """Whisper runs on a worker thread, so that audio keeps arriving meanwhile."""

    def __init__(self) -> None:
        super().__init__(TRANSCRIBER)
        self._settings = SpeechSettings.pick(self.values)
        self._speak = AudioSettings.pick(self.values).speak
        self._gate = PushToTalkGate() if self._settings.listen == "push_to_talk" else None
        self._transcribed_until_ns: int = self.restart_state.get("transcribed_until_ns", -1)
        self._barge_in_checked_ns = 0
        self._chunks: SimpleQueue[AudioChunk | Literal["discard"] | None] = SimpleQueue()
        self._worker = Thread(target=self._transcribe_chunks, daemon=True)
        self._utterances = self.outputs.of_records(topics.UTTERANCES)
        self._hearing = self.outputs.of_records(topics.HEARING)
        self._hush = self.outputs.of_records(topics.HUSH)
        self._controls = ControlsState(self).follow(self._on_controls)
        self._player = GraphMonitor(self)

    def start(self) -> None:
        if not self._is_needed():
            return
        if self._speak == "loudspeaker":
            self.subscribe(topics.SPOKEN, self._on_spoken, catch_up=True)
        self.subscribe(topics.AUDIO, self._on_audio, catch_up=True)
        self.subscribe(topics.TALK, self._on_talk)
        self._transcriber = Transcriber(
            self._settings,
            on_hearing=self._hearing.publish,
            on_barge_in=lambda: self._hush.publish(None),
            on_error=self.warn,
        )
        self._transcriber.whisper.warm_up()
        self._caught_up_at = time.monotonic() + _CATCH_UP_S
        self._worker.start()

    def stop(self, executor: Executor) -> None:
        if self._worker.is_alive():
            self._chunks.put(None)
            self._worker.join()

    def _is_needed(self) -> bool:
        """In a replay, wait for the player to say whether the recording's questions are spoken."""
        if not self._player.names:
            return True
        self.state.phase = Phase.STARTING
        spin_until(self, lambda: self._player.states)
        self.state.phase = Phase.READY
        (player,) = self._player.states.values()
        return bool(player.recording and player.recording.needs_transcription)

    def _on_spoken(self, sentence: Utterance) -> None:
        self._transcriber.addressee_filter.add_playback(sentence)

    def _on_talk(self, pressed: bool) -> None:
        if self._gate:
            self._gate.pressed = pressed
        if pressed:
            self._hush.publish(None)

    def _is_muted(self) -> bool:
        return self._controls.current.deaf or self._controls.current.paused

    def _on_controls(self, previous: Controls) -> None:
        if self._is_muted():
            self._chunks.put("discard")

    def _on_audio(self, chunk: AudioChunk) -> None:
        self.state.counts.audio_chunks += 1
        is_old = chunk.stamp_ns < self._transcribed_until_ns
        if self._is_muted() or (is_old and time.monotonic() < self._caught_up_at):
            return
        if passed := self._gate.filter_chunk(chunk) if self._gate else chunk:
            self._chunks.put(passed)

    def _transcribe_chunks(self) -> None:
        while (chunk := self._chunks.get()) and not self.should_exit:
            if chunk == "discard":
                self._transcriber.discard_speech()
                continue
            self.state.playback_limit_ns = chunk.end_ns + _MAX_LAG_NS
            for question in self._transcriber.add(chunk):
                self.state.counts.questions += 1
                self._utterances.publish(question)
                self.restart_state.save(transcribed_until_ns=question.end_ns)
            self.state.counts.audio_chunks_processed += 1
            if self._chunks.empty():
                self._check_barge_in(chunk.end_ns)
                self.state.playback_limit_ns = None

    def _check_barge_in(self, now_ns: int) -> None:
        """While a loudspeaker plays there is no silence to end a turn, so check speech so far."""
        if self._speak == "off" or 0 <= now_ns - self._barge_in_checked_ns < _BARGE_IN_PERIOD_NS:
            return
        if not (speech := self._transcriber.endpointer.partial_segment(_BARGE_IN_WINDOW_S)):
            return
        self._barge_in_checked_ns, next_check_ns = now_ns, now_ns + _BARGE_IN_PERIOD_NS
        if self._speak == "earphones" and self._settings.listen == "open":
            self._hush.publish(None)
        elif self._transcriber.addressee_filter.playback_text_during(next_check_ns, next_check_ns):
            self._transcriber.check_barge_in(speech)


def main() -> None:
    run_node(TranscriberNode)


if __name__ == "__main__":
    main()
