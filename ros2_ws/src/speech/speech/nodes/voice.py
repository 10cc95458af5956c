"""Speaks the answers, a sentence at a time, and tells the transcriber what it will overhear."""

import time
from functools import partial
from queue import SimpleQueue
from threading import Thread
from typing import Any

from rclpy.executors import Executor

from gaze_core import topics
from gaze_core.errors import InputError
from gaze_core.messages import from_messages
from gaze_core.records import AudioChunk, Utterance
from gaze_core.ros import to_messages
from gaze_core.ros.node import GraphNode, run
from speech import audio_devices
from speech.settings import AudioSettings
from speech.tts.piper_tts import PiperTts
from speech.tts.sentence_aggregator import AnswerSentence, SentenceAggregator


class VoiceNode(GraphNode):
    """One thread makes the next sentence while another plays the last. A hush voids both queues."""

    def __init__(self) -> None:
        super().__init__("voice")
        self._settings = self.settings(AudioSettings)
        self._script = SentenceAggregator()
        self._hushes = 0
        self._audio_ahead_ns = time.time_ns() - time.monotonic_ns()
        """The microphone's clock, less our steady one."""
        self._lines: SimpleQueue[tuple[int, AnswerSentence] | None] = SimpleQueue()
        self._sounds: SimpleQueue[tuple[int, AnswerSentence, AudioChunk] | None] = SimpleQueue()
        self._workers = [Thread(target=work, daemon=True) for work in (self._make, self._play)]
        self._answer_audio = self.publisher(topics.ANSWER_AUDIO)
        self._spoken = self.publisher(topics.SPOKEN)
        self.subscribe(topics.PARTIAL_ANSWERS, self._on_answer)
        self.subscribe(topics.ANSWERS, self._on_answer)
        self.subscribe(topics.HUSH, self._hush)
        self.subscribe(topics.AUDIO, self._on_audio, "preview")

    def start(self) -> None:
        self._voice = PiperTts(self._settings.piper_voice)
        for worker in self._workers:
            worker.start()

    def stop(self, executor: Executor) -> None:
        self._hush(None)
        self._lines.put(None)
        for worker in self._workers:
            worker.join()

    def _on_audio(self, message: Any) -> None:
        self._audio_ahead_ns = from_messages.audio_chunk(message).end_ns - time.monotonic_ns()

    def _on_answer(self, message: Any) -> None:
        for line in self._script.add(from_messages.answer(message)):
            self._lines.put((self._hushes, line))

    def _hush(self, message: Any) -> None:
        self._script.hush()
        self._hushes += 1

    def _holds(self, hushes: int) -> bool:
        return hushes == self._hushes

    def _make(self) -> None:
        while job := self._lines.get():
            hushes, line = job
            if self._holds(hushes):
                self._sounds.put((hushes, line, self._voice.say(line.text, line.stamp_ns)))
        self._sounds.put(None)

    def _play(self) -> None:
        while job := self._sounds.get():
            hushes, line, sound = job
            if self._holds(hushes) and len(sound.samples):
                self._answer_audio.publish(to_messages.audio_chunk(sound))
                if self._settings.speaker == "none":
                    continue
                begins, goes_on = partial(self._announce, line, sound), partial(self._holds, hushes)
                try:
                    audio_devices.play(self._settings.speaker, sound, begins, goes_on)
                    self.report("")
                except InputError as error:
                    self.report(str(error))

    def _announce(self, line: AnswerSentence, sound: AudioChunk, delay_ns: int) -> None:
        start_ns = time.monotonic_ns() + self._audio_ahead_ns
        end_ns = start_ns + delay_ns + sound.end_ns - sound.stamp_ns
        self._spoken.publish(to_messages.utterance(Utterance(start_ns, end_ns, line.text)))


def main() -> None:
    run(VoiceNode)


if __name__ == "__main__":
    main()
