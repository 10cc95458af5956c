"""One simulated question, from a photograph and a thing in it to a recording and its truth."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gaze_core import images
from gaze_core.camera import camera_for
from gaze_core.errors import InputError
from gaze_core.records import Pixels, Utterance
from gaze_core.scoring.ground_truth import AnnotatedRecording, GroundTruth, TargetOutlines
from gaze_core.settings.geometry import CameraSettings
from gaze_sim.coco import ObjectInstance, Photograph
from gaze_sim.wearer.colours import dominant_colour
from gaze_sim.wearer.head_motion import head_poses
from gaze_sim.wearer.recording import GAZE_HZ, SimulatedRecording
from gaze_sim.wearer.scanpath import eye_path
from gaze_sim.wearer.settings import WearerSettings
from gaze_sim.wearer.speech_timing import NAMING_QUESTIONS, spoken
from gaze_sim.wearer.text_labels import LABEL_FONT_PX, SIGN_FONT_PX, add_text_label

_AFTER_S = 0.25
_ABSENT = ("dog", "bicycle", "umbrella", "laptop", "banana", "horse", "clock", "boat", "bottle")


@dataclass(frozen=True, eq=False)
class Scenario:
    photograph: Photograph
    pixels: Pixels
    looked_at: list[ObjectInstance]
    question: str
    truth: GroundTruth


def simulate_question(
    photograph: Photograph, thing: ObjectInstance, kind: str, number: int, settings: WearerSettings
) -> AnnotatedRecording:
    """Each part has its own stream of chance, so one dial leaves the others' draws alone."""
    seeds = np.random.SeedSequence([settings.seed, thing.id, number]).spawn(5)
    for_topic, *chances = map(np.random.default_rng, seeds)
    topic = _topic(photograph, thing, kind, for_topic)
    recording, heard = simulate_recording(topic, chances, settings)
    objects = () if kind == "scene" else tuple(each.outlines for each in topic.looked_at)
    targets = TargetOutlines(objects, recording.stamps_ns, recording.scene_to_frame)
    truth = replace(topic.truth, targets=targets)
    return AnnotatedRecording(str(photograph.id), recording, ((heard, truth),))


def simulate_recording(
    topic: Scenario,
    chances: Sequence[np.random.Generator],
    settings: WearerSettings,
    speech_s: float = 0,
) -> tuple[SimulatedRecording, Utterance]:
    """The recording of the wearer asking it, and the question as it is heard."""
    for_voice, for_eyes, for_head, for_tracker = chances
    script = spoken(topic.question, settings.word_error_s * settings.noise, for_voice, speech_s)
    times_s = np.arange(0, script.end_s + _AFTER_S, 1 / GAZE_HZ)
    camera = camera_for(CameraSettings(), topic.photograph.width_px, topic.photograph.height_px)
    rays = camera.rays(
        eye_path(topic.photograph, topic.looked_at, script, times_s, camera, settings, for_eyes)
    )
    poses = head_poses(rays, times_s, settings, for_head)
    recording = SimulatedRecording(
        topic.pixels, camera, rays, poses, script.heard, settings, for_tracker
    )
    return recording, script.heard


def load_pixels(photograph: Photograph) -> Pixels:
    pixels = images.decode(images.read_photograph(photograph.path).data)
    if pixels.shape[:2] != (photograph.height_px, photograph.width_px):
        raise InputError(f"{photograph.path}: its size is not the one that its annotations give.")
    return pixels


def _topic(
    photograph: Photograph, thing: ObjectInstance, kind: str, chance: np.random.Generator
) -> Scenario:
    pixels = load_pixels(photograph)
    kinds = sorted({each.category for each in photograph.objects})
    caption = f"A photograph that shows: {', '.join(kinds)}."

    def truth(answer: str) -> GroundTruth:
        return GroundTruth("words", answer, answer, caption)

    if kind in ("name", "describe"):
        named = GroundTruth("object", thing.category, f"It is a {thing.category}.", caption)
        question = (
            str(chance.choice(NAMING_QUESTIONS))
            if kind == "name"
            else "Give a description of that."
        )
        return Scenario(photograph, pixels, [thing], question, named)
    if kind == "colour":
        colour = truth(dominant_colour(photograph, pixels, thing) or "")
        return Scenario(photograph, pixels, [thing], "What color is that thing?", colour)
    if kind in ("read", "sign"):
        font_px = LABEL_FONT_PX if kind == "read" else SIGN_FONT_PX
        photograph, pixels, label, word = add_text_label(photograph, pixels, chance, font_px)
        return Scenario(photograph, pixels, [label], "What does this say?", truth(word))

    others = [each for each in photograph.objects if each.category != thing.category]
    other = max(others, key=lambda each: min(each.area_px, thing.area_px**2 / each.area_px))
    if kind == "compare":
        bigger = truth("yes" if thing.area_px > other.area_px else "no")
        return Scenario(photograph, pixels, [thing, other], "Is this bigger than that?", bigger)
    absent = [name for name in _ABSENT if name not in kinds]
    present = chance.random() < 0.5 or not absent
    name = other.category if present else chance.choice(absent)
    question = f"Is there any {name} anywhere around here?"
    return Scenario(photograph, pixels, [thing], question, truth("yes" if present else "no"))
