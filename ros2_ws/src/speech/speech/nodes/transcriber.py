"""Publishes the questions asked on the audio topic, and hushes the voice when it is interrupted."""

import time
from queue import SimpleQueue
from threading import Thread
from typing import Any, Literal

from rclpy.executors import Executor
from std_msgs.msg import Empty

from gaze_core import topics
from gaze_core.clock import to_ns
from gaze_core.messages import from_messages
from gaze_core.records import AudioChunk, Controls
from gaze_core.ros import to_messages
from gaze_core.ros.node import GraphNode, run
from gaze_core.ros.status import HOLD
from speech.asr.transcriber import Transcriber
from speech.settings import AudioSettings, SpeechSettings
from speech.turns.push_to_talk import PushToTalkGate

_MOST_BEHIND_MS = 15_000
_CATCH_UP_S = 10.0
_PEEK_S, _PEEK_PERIOD_NS = 3.0, to_ns(1.0)


class TranscriberNode(GraphNode):
    """It listens on a thread of its own, so that sound keeps coming in while Whisper runs."""

    def __init__(self) -> None:
        super().__init__("transcriber")
        self._settings = self.settings(SpeechSettings)
        self._speak = self.settings(AudioSettings).speak
        self._button = PushToTalkGate() if self._settings.listen == "push_to_talk" else None
        self._heard_before_ns: int = self.memory.get("heard_ns", -1)
        self._peeked_ns = 0
        self._chunks: SimpleQueue[AudioChunk | Literal["cut off"] | None] = SimpleQueue()
        self._worker = Thread(target=self._work, daemon=True)
        self._utterances = self.publisher(topics.UTTERANCES)
        self._hearing = self.publisher(topics.HEARING)
        self._hush = self.publisher(topics.HUSH)
        if self._speak == "loudspeaker":
            self.subscribe(topics.SPOKEN, self._on_spoken, catch_up=True)
        self.subscribe(topics.AUDIO, self._on_audio, catch_up=True)
        self.subscribe(topics.TALK, self._on_talk)
        self.follow_controls(self._on_controls)

    def start(self) -> None:
        self._transcriber = Transcriber(
            self._settings,
            on_hearing=lambda hearing: self._hearing.publish(to_messages.hearing(hearing)),
            on_barge_in=lambda: self._hush.publish(Empty()),
            on_error=self.warn,
        )
        self._transcriber.whisper.warm_up()
        self._caught_up_at = time.monotonic() + _CATCH_UP_S
        self._worker.start()

    def stop(self, executor: Executor) -> None:
        self._chunks.put(None)
        self._worker.join()

    def _on_spoken(self, message: Any) -> None:
        self._transcriber.attention.add_playback(from_messages.utterance(message))

    def _on_talk(self, message: Any) -> None:
        if self._button:
            self._button.pressed = message.data
        if message.data:
            self._hush.publish(Empty())

    def _on_controls(self, former: Controls) -> None:
        if self.controls.deaf or self.controls.paused:
            self._chunks.put("cut off")

    def _on_audio(self, message: Any) -> None:
        self.count("chunks")
        if self.controls.deaf or self.controls.paused:
            return
        sound = from_messages.audio_chunk(message)
        if sound.stamp_ns < self._heard_before_ns and time.monotonic() < self._caught_up_at:
            return
        if chunk := self._button.filter_chunk(sound) if self._button else sound:
            self._chunks.put(chunk)

    def _work(self) -> None:
        while (chunk := self._chunks.get()) and not self.done:
            if chunk == "cut off":
                self._transcriber.discard_speech()
                continue
            self.status.counts[HOLD] = chunk.end_ns // 10**6 + _MOST_BEHIND_MS
            for question in self._transcriber.add(chunk):
                self.count("questions")
                self._utterances.publish(to_messages.utterance(question))
                self.memory.keep(heard_ns=question.end_ns)
            self.count("chunks heard")
            if self._chunks.empty():
                self._notice_interruption(chunk.end_ns)
                del self.status.counts[HOLD]

    def _notice_interruption(self, now_ns: int) -> None:
        """A loudspeaker leaves no silence to end the wearer's speech, so it is heard as it goes."""
        if self._speak == "off" or 0 <= now_ns - self._peeked_ns < _PEEK_PERIOD_NS:
            return
        if not (speech := self._transcriber.segmenter.so_far(_PEEK_S)):
            return
        self._peeked_ns, soon_ns = now_ns, now_ns + _PEEK_PERIOD_NS
        if self._speak == "earphones" and self._settings.listen == "open":
            self._hush.publish(Empty())
        elif self._transcriber.attention.playback_text_during(soon_ns, soon_ns):
            self._transcriber.check_barge_in(speech)


def main() -> None:
    run(TranscriberNode)


if __name__ == "__main__":
    main()
