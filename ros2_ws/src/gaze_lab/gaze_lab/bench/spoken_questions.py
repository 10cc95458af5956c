"""The benchmark's questions: Piper speaks them, and the simulated wearer looks about a wall."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import count
from pathlib import Path

import numpy as np
import soxr

from gaze_core.clock import SECOND_NS, to_ns
from gaze_core.records import AudioChunk, Frame, GazeSample
from gaze_core.scoring.ground_truth import GroundTruth
from gaze_sim import demo_scene
from gaze_sim.coco import ObjectInstance, Photograph
from gaze_sim.wearer.recording import FRAME_HZ, GAZE_HZ
from gaze_sim.wearer.scenarios import Scenario, simulate_recording
from gaze_sim.wearer.settings import WearerSettings
from gaze_sim.wearer.speech_timing import SPEECH_START_S
from speech.audio_devices import MICROPHONE_BLOCK_S
from speech.settings import RATE_HZ
from speech.tts.piper_tts import CLEAREST_VOICE, PiperTts, audible_indices

VIDEO_HZ = 30
# The first of each pair takes under 1.5 s to say, and the second longer.
QUESTIONS = (
    "What is this?", "Can you tell me what this thing is called?",
    "What's that?", "I have never seen one before, what is this?",
    "What color is this?", "Could you describe that to me in a few words?",
    "What is that thing?", "What would people normally use this for?",
    "What is this for?", "What is the name of that thing over there?",
    "Is this alive?", "Do you know where I would usually find this?",
    "What is that called?", "Is this something that I could eat or drink?",
    "What am I looking at?", "What is the most interesting thing about that?",
    "Is that dangerous?", "What kind of material is this thing made of?",
    "What shape is this?", "That looks rather unusual to me, what is it?",
    "What is this called?", "How would you explain this to a small child?",
    "Is this heavy?", "Can you please tell me what color that is?",
    "What is that?", "Would this be a good present for my sister?",
    "How big is that?", "What do you think is so special about this?",
    "Describe this.", "Please give me a short description of that.",
    "What's this thing?", "Is that the kind of thing you find in a kitchen?",
)  # fmt: skip
_VOICES = (CLEAREST_VOICE, "en_US-ljspeech-medium")
# Half the width and height of what is asked about in each photograph.
_SUBJECTS_PX = {
    "chelsea": (240, 210),
    "coffee": (200, 190),
    "rocket": (70, 200),
    "astronaut": (150, 220),
}
_HISS = 30

SensorRecord = Frame | GazeSample | AudioChunk


@dataclass(frozen=True, eq=False)
class SpokenQuestion:
    """Stamps count from 0. `end_ns` is the end of the speech's last audible sample."""

    question: str
    end_ns: int
    frames: list[Frame]
    gaze: list[GazeSample]
    sound: AudioChunk

    @property
    def speech_s(self) -> float:
        return self.end_ns / SECOND_NS - SPEECH_START_S

    def silent(self) -> "SpokenQuestion":
        return replace(self, sound=AudioChunk(0, RATE_HZ, self.sound.samples[:RATE_HZ]))

    def frame_at(self, stamp_ns: int) -> Frame:
        """The simulator draws ten a second, as many as a query keeps. Each is sent thrice."""
        drawn = self.frames[min(stamp_ns * FRAME_HZ // SECOND_NS, len(self.frames) - 1)]
        return replace(drawn, stamp_ns=stamp_ns)

    def chunks(self) -> Iterator[AudioChunk]:
        """Without end: the hiss at its start is played again and again."""
        size, samples = round(MICROPHONE_BLOCK_S * RATE_HZ), self.sound.samples
        for at in count(0, size):
            start = at if at + size <= len(samples) else at % (RATE_HZ - size)
            yield AudioChunk(at * SECOND_NS // RATE_HZ, RATE_HZ, samples[start : start + size])

    def records(self) -> Iterator[SensorRecord]:
        """In the order in which a headset would send them. At the end, head and eyes stay still."""
        frames = (self.frame_at(n * SECOND_NS // VIDEO_HZ) for n in count())
        gaze = (
            replace(self.gaze[min(n, len(self.gaze) - 1)], stamp_ns=n * SECOND_NS // GAZE_HZ)
            for n in count()
        )
        streams: list[Iterator[SensorRecord]] = [frames, gaze, self.chunks()]
        return heapq.merge(*streams, key=sent_at_ns)


def sent_at_ns(record: SensorRecord) -> int:
    return record.end_ns if isinstance(record, AudioChunk) else record.stamp_ns


def make_spoken_question(number: int, seed: int = 0) -> SpokenQuestion:
    question = QUESTIONS[number % len(QUESTIONS)]
    *chances, for_hiss = map(np.random.default_rng, np.random.SeedSequence([seed, number]).spawn(5))
    said = voice(_VOICES[number // 2 % 2]).say(question)
    speech = soxr.resample(said.samples / 2, said.rate_hz, RATE_HZ)
    audible = audible_indices(speech)
    samples = np.r_[
        np.zeros(round(SPEECH_START_S * RATE_HZ)), speech[audible[0] :], np.zeros(RATE_HZ)
    ]
    samples += for_hiss.normal(0, _HISS, len(samples))
    speech_s = (audible[-1] - audible[0]) / RATE_HZ

    wall = _wall()
    thing = wall.objects[number // 4 % len(wall.objects)]
    pixels = demo_scene.wall()[: wall.height_px, : wall.width_px]
    topic = Scenario(wall, pixels, [thing], question, GroundTruth("", "", "", ""))
    recording, _ = simulate_recording(topic, chances, WearerSettings(), speech_s)
    sound = AudioChunk(0, RATE_HZ, samples.astype(np.int16))
    end_ns = to_ns(SPEECH_START_S + speech_s)
    return SpokenQuestion(question, end_ns, list(recording.frames()), list(recording.gaze()), sound)


voice = cache(PiperTts)


def _wall() -> Photograph:
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    objects = tuple(
        ObjectInstance(
            number,
            name,
            (circle * half + demo_scene.WALL_POSITIONS_PX[name],),
            np.pi * np.prod(half),
        )
        for number, (name, half) in enumerate(_SUBJECTS_PX.items())
    )
    return Photograph(0, Path(), demo_scene.WIDTH_PX, demo_scene.HEIGHT_PX, [*objects])
