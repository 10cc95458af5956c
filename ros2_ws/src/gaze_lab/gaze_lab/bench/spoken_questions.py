"""The benchmark's input: questions spoken by Piper, with simulated gaze on the demo scene."""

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
# On each line, the first question takes under 1.5 s to say and the second takes longer.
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
# Semi-axes of an ellipse around the subject of each photograph in the demo scene.
_SUBJECT_RADII_PX = {
    "chelsea": (240, 210),
    "coffee": (200, 190),
    "rocket": (70, 200),
    "astronaut": (150, 220),
}
_NOISE_STD = 30
"""Standard deviation of the background noise, in 16-bit sample values."""

SensorRecord = Frame | GazeSample | AudioChunk


@dataclass(frozen=True, eq=False)
class SpokenQuestion:
    """One question's frames, gaze and audio, with stamps from 0.

    `end_ns` is the last audible sample of the speech. All waits are measured from it.
    """

    text: str
    end_ns: int
    frames: list[Frame]
    gaze: list[GazeSample]
    audio: AudioChunk

    @property
    def speech_s(self) -> float:
        return self.end_ns / SECOND_NS - SPEECH_START_S

    def without_speech(self) -> "SpokenQuestion":
        """The same frames and gaze, with only background noise for audio."""
        return replace(self, audio=AudioChunk(0, RATE_HZ, self.audio.samples[:RATE_HZ]))

    def frame_at(self, stamp_ns: int) -> Frame:
        """The latest simulated frame, restamped. Frames repeat, since `FRAME_HZ` < `VIDEO_HZ`."""
        frame = self.frames[min(stamp_ns * FRAME_HZ // SECOND_NS, len(self.frames) - 1)]
        return replace(frame, stamp_ns=stamp_ns)

    def audio_chunks(self) -> Iterator[AudioChunk]:
        """Yield microphone-sized chunks forever, looping the background noise after the end."""
        size, samples = round(MICROPHONE_BLOCK_S * RATE_HZ), self.audio.samples
        for offset in count(0, size):
            start = offset if offset + size <= len(samples) else offset % (RATE_HZ - size)
            yield AudioChunk(offset * SECOND_NS // RATE_HZ, RATE_HZ, samples[start : start + size])

    def records(self) -> Iterator[SensorRecord]:
        """Yield all streams forever, in a headset's order. The last frame and gaze are held."""
        frames = (self.frame_at(n * SECOND_NS // VIDEO_HZ) for n in count())
        gaze = (
            replace(self.gaze[min(n, len(self.gaze) - 1)], stamp_ns=n * SECOND_NS // GAZE_HZ)
            for n in count()
        )
        streams: list[Iterator[SensorRecord]] = [frames, gaze, self.audio_chunks()]
        return heapq.merge(*streams, key=sent_at_ns)


def sent_at_ns(record: SensorRecord) -> int:
    """When a headset could send a record: an audio chunk must first be recorded to its end."""
    return record.end_ns if isinstance(record, AudioChunk) else record.stamp_ns


def make_spoken_question(number: int, seed: int = 0) -> SpokenQuestion:
    """Synthesize question `number`, cycling through the wordings, voices and target objects."""
    text = QUESTIONS[number % len(QUESTIONS)]
    *wearer_rngs, noise_rng = map(
        np.random.default_rng, np.random.SeedSequence([seed, number]).spawn(5)
    )
    synthesized = load_tts(_VOICES[number // 2 % 2]).say(text)
    speech = soxr.resample(synthesized.samples / 2, synthesized.rate_hz, RATE_HZ)
    audible = audible_indices(speech)
    samples = np.r_[
        np.zeros(round(SPEECH_START_S * RATE_HZ)), speech[audible[0] :], np.zeros(RATE_HZ)
    ]
    samples += noise_rng.normal(0, _NOISE_STD, len(samples))
    speech_s = (audible[-1] - audible[0]) / RATE_HZ

    scene = _annotated_demo_scene()
    target = scene.objects[number // 4 % len(scene.objects)]
    pixels = demo_scene.wall()[: scene.height_px, : scene.width_px]
    scenario = Scenario(scene, pixels, [target], text, GroundTruth("", "", "", ""))
    recording, _ = simulate_recording(scenario, wearer_rngs, WearerSettings(), speech_s)
    audio = AudioChunk(0, RATE_HZ, samples.astype(np.int16))
    end_ns = to_ns(SPEECH_START_S + speech_s)
    return SpokenQuestion(text, end_ns, list(recording.frames()), list(recording.gaze()), audio)


load_tts = cache(PiperTts)


def _annotated_demo_scene() -> Photograph:
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    objects = tuple(
        ObjectInstance(
            number,
            name,
            (circle * radii + demo_scene.WALL_POSITIONS_PX[name],),
            np.pi * np.prod(radii),
        )
        for number, (name, radii) in enumerate(_SUBJECT_RADII_PX.items())
    )
    return Photograph(0, Path(), demo_scene.WIDTH_PX, demo_scene.HEIGHT_PX, [*objects])
