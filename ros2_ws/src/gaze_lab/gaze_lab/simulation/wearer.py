"""One simulated question, from a photograph and a thing in it to a recording and its truth."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gaze_core import images
from gaze_core.camera import CameraSettings
from gaze_core.errors import InputError
from gaze_core.records import Pixels, Utterance
from gaze_lab.coco import Photograph, Thing
from gaze_lab.simulation.colours import colour_of
from gaze_lab.simulation.eyes import eye_path
from gaze_lab.simulation.head import head_poses
from gaze_lab.simulation.headset import GAZE_HZ, SimulatedRecording
from gaze_lab.simulation.labels import LABEL_PX, SIGN_PX, labelled
from gaze_lab.simulation.script import NAMING, spoken
from gaze_lab.simulation.settings import WearerSettings
from gaze_lab.truth import Take, Targets, Truth

_AFTER_S = 0.25
_ABSENT = ("dog", "bicycle", "umbrella", "laptop", "banana", "horse", "clock", "boat", "bottle")


@dataclass(frozen=True, eq=False)
class Topic:
    photograph: Photograph
    pixels: Pixels
    looked_at: list[Thing]
    question: str
    truth: Truth


def simulate(
    photograph: Photograph, thing: Thing, kind: str, number: int, settings: WearerSettings
) -> Take:
    """Each part has its own stream of chance, so one dial leaves the others' draws alone."""
    seeds = np.random.SeedSequence([settings.seed, thing.id, number]).spawn(5)
    for_topic, *chances = map(np.random.default_rng, seeds)
    topic = _topic(photograph, thing, kind, for_topic)
    recording, heard = enact(topic, chances, settings)
    things = () if kind == "scene" else tuple(each.outlines for each in topic.looked_at)
    targets = Targets(things, recording.stamps_ns, recording.scene_to_frame)
    truth = replace(topic.truth, targets=targets)
    return Take(str(photograph.id), recording, ((heard, truth),))


def enact(
    topic: Topic,
    chances: Sequence[np.random.Generator],
    settings: WearerSettings,
    speech_s: float = 0,
) -> tuple[SimulatedRecording, Utterance]:
    """The recording of the wearer asking it, and the question as it is heard."""
    for_voice, for_eyes, for_head, for_tracker = chances
    script = spoken(topic.question, settings.word_error_s * settings.noise, for_voice, speech_s)
    times_s = np.arange(0, script.end_s + _AFTER_S, 1 / GAZE_HZ)
    camera = CameraSettings().camera(topic.photograph.width_px, topic.photograph.height_px)
    rays = camera.rays(
        eye_path(topic.photograph, topic.looked_at, script, times_s, camera, settings, for_eyes)
    )
    poses = head_poses(rays, times_s, settings, for_head)
    recording = SimulatedRecording(
        topic.pixels, camera, rays, poses, script.heard, settings, for_tracker
    )
    return recording, script.heard


def pixels_of(photograph: Photograph) -> Pixels:
    pixels = images.decode(images.read_photograph(photograph.path).data)
    if pixels.shape[:2] != (photograph.height_px, photograph.width_px):
        raise InputError(f"{photograph.path}: its size is not the one that its annotations give.")
    return pixels


def _topic(photograph: Photograph, thing: Thing, kind: str, chance: np.random.Generator) -> Topic:
    pixels = pixels_of(photograph)
    kinds = sorted({each.category for each in photograph.things})
    caption = f"A photograph that shows: {', '.join(kinds)}."

    def truth(answer: str) -> Truth:
        return Truth("words", answer, answer, caption)

    if kind in ("name", "describe"):
        named = Truth("object", thing.category, f"It is a {thing.category}.", caption)
        question = str(chance.choice(NAMING)) if kind == "name" else "Give a description of that."
        return Topic(photograph, pixels, [thing], question, named)
    if kind == "colour":
        colour = truth(colour_of(photograph, pixels, thing) or "")
        return Topic(photograph, pixels, [thing], "What color is that thing?", colour)
    if kind in ("read", "sign"):
        font_px = LABEL_PX if kind == "read" else SIGN_PX
        photograph, pixels, label, word = labelled(photograph, pixels, chance, font_px)
        return Topic(photograph, pixels, [label], "What does this say?", truth(word))

    others = [each for each in photograph.things if each.category != thing.category]
    other = max(others, key=lambda each: min(each.area_px, thing.area_px**2 / each.area_px))
    if kind == "compare":
        bigger = truth("yes" if thing.area_px > other.area_px else "no")
        return Topic(photograph, pixels, [thing, other], "Is this bigger than that?", bigger)
    absent = [name for name in _ABSENT if name not in kinds]
    present = chance.random() < 0.5 or not absent
    name = other.category if present else chance.choice(absent)
    question = f"Is there any {name} anywhere around here?"
    return Topic(photograph, pixels, [thing], question, truth("yes" if present else "no"))
