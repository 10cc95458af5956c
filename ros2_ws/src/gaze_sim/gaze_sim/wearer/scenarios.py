"""Simulation of one question about an object in a photograph, with its ground truth."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from gaze_core import images
from gaze_core.camera import camera_for
from gaze_core.errors import InputError
from gaze_core.records import Pixels, Utterance
from gaze_core.scoring.ground_truth import AnnotatedRecording, GroundTruth, TargetOutlines
from gaze_core.settings.geometry import CameraSettings
from gaze_sim.coco import ObjectInstance, Photograph
from gaze_sim.wearer.colours import dominant_colour
from gaze_sim.wearer.context import action_words, neighbour_names
from gaze_sim.wearer.head_motion import head_poses
from gaze_sim.wearer.recording import GAZE_HZ, SimulatedRecording
from gaze_sim.wearer.scanpath import simulate_scanpath
from gaze_sim.wearer.settings import WearerSettings
from gaze_sim.wearer.speech_timing import NAMING_QUESTIONS, simulate_speech
from gaze_sim.wearer.text_labels import LABEL_FONT_PX, SIGN_FONT_PX, add_text_label

AFTER_SPEECH_S = 0.25
_DECOY_CATEGORIES = (
    "dog", "bicycle", "umbrella", "laptop", "banana", "horse", "clock", "boat", "bottle",
)  # fmt: skip
"""What a "scene" question asks about when its answer is to be "no"."""


@dataclass(frozen=True, eq=False)
class Scenario:
    """What the wearer sees, looks at and asks, and the expected answer."""

    photograph: Photograph
    pixels: Pixels
    looked_at: list[ObjectInstance]
    """The targets of the gaze, in the order of the question's pointing words."""
    question: str
    truth: GroundTruth = field(default_factory=GroundTruth)


def simulate_question(
    photograph: Photograph,
    target: ObjectInstance,
    kind: str,
    repetition: int,
    settings: WearerSettings,
) -> AnnotatedRecording:
    """Simulate one question, deterministically for a given seed, target and `repetition`.

    `kind` is one of the choices of the setting `asks`.
    """
    # Each component has its own random stream, so one setting does not disturb the others' draws.
    seeds = np.random.SeedSequence([settings.seed, target.id, repetition]).spawn(5)
    scenario_rng, *rngs = map(np.random.default_rng, seeds)
    scenario = _make_scenario(photograph, target, kind, scenario_rng)
    recording, transcript = simulate_recording(scenario, rngs, settings)
    outlines = tuple(instance.outlines for instance in scenario.looked_at if kind != "scene")
    targets = TargetOutlines(outlines, recording.stamps_ns, recording.scene_to_frame)
    truth = replace(scenario.truth, targets=targets)
    return AnnotatedRecording(str(photograph.id), recording, ((transcript, truth),))


def simulate_recording(
    scenario: Scenario,
    rngs: Sequence[np.random.Generator],
    settings: WearerSettings,
    speech_s: float = 0,
    lens: CameraSettings | None = None,
) -> tuple[SimulatedRecording, Utterance]:
    """Return a recording of the scenario, and its question as a recogniser would transcribe it.

    `rngs` are four generators: for speech, eyes, head and tracker. A non-zero `speech_s` fixes the
    question's duration.
    """
    speech_rng, eye_rng, head_rng, tracker_rng = rngs
    photograph, targets = scenario.photograph, scenario.looked_at
    word_error_s = settings.word_error_s * settings.noise
    speech = simulate_speech(scenario.question, word_error_s, speech_rng, speech_s)
    times_s = np.arange(0, speech.end_s + AFTER_SPEECH_S, 1 / GAZE_HZ)
    camera = camera_for(lens or CameraSettings(), photograph.width_px, photograph.height_px)
    gaze = simulate_scanpath(photograph, targets, speech, times_s, camera, settings, eye_rng)
    gaze_rays = camera.rays(gaze)
    poses = head_poses(gaze_rays, times_s, settings, head_rng)
    recording = SimulatedRecording(
        scenario.pixels, camera, gaze_rays, poses, [speech.transcript], settings, tracker_rng
    )
    return recording, speech.transcript


def load_pixels(photograph: Photograph) -> Pixels:
    """Decode a photograph. Raise InputError if it is unreadable, or not of the annotated size."""
    pixels = images.decode(images.read_photograph(photograph.path).data)
    if pixels.shape[:2] != (photograph.height_px, photograph.width_px):
        raise InputError(f"{photograph.path}: the image's size differs from its annotations.")
    return pixels


def _make_scenario(
    photograph: Photograph, target: ObjectInstance, kind: str, rng: np.random.Generator
) -> Scenario:
    pixels = load_pixels(photograph)
    categories = sorted({instance.category for instance in photograph.objects})
    caption = f"A photograph that shows: {', '.join(categories)}."

    def expects(words: str) -> GroundTruth:
        return GroundTruth("words", words, words, caption)

    if kind in ("name", "describe"):
        truth = GroundTruth("object", target.category, f"It is a {target.category}.", caption)
        if kind == "describe":
            return Scenario(photograph, pixels, [target], "Give a description of that.", truth)
        return Scenario(photograph, pixels, [target], str(rng.choice(NAMING_QUESTIONS)), truth)
    if kind == "colour":
        truth = expects(dominant_colour(photograph, pixels, target) or "")
        return Scenario(photograph, pixels, [target], "What color is that thing?", truth)
    if kind == "action":
        truth = expects(" | ".join(action_words(photograph, target)))
        return Scenario(photograph, pixels, [target], "What is that person doing?", truth)
    if kind == "relation":
        truth = expects(" | ".join(neighbour_names(photograph, target)))
        return Scenario(photograph, pixels, [target], "What is next to this?", truth)
    if kind in ("read", "sign"):
        font_px = LABEL_FONT_PX if kind == "read" else SIGN_FONT_PX
        photograph, pixels, label, word = add_text_label(photograph, pixels, rng, font_px)
        return Scenario(photograph, pixels, [label], "What does this say?", expects(word))

    # The second object is of another category, and has the area ratio to the target nearest to 1.
    other = max(
        (instance for instance in photograph.objects if instance.category != target.category),
        key=lambda instance: min(instance.area_px, target.area_px**2 / instance.area_px),
    )
    if kind == "compare":
        truth = expects("yes" if target.area_px > other.area_px else "no")
        return Scenario(photograph, pixels, [target, other], "Is this bigger than that?", truth)
    absent = [category for category in _DECOY_CATEGORIES if category not in categories]
    is_present = rng.random() < 0.5 or not absent
    category = other.category if is_present else rng.choice(absent)
    question = f"Is there any {category} anywhere around here?"
    return Scenario(photograph, pixels, [target], question, expects("yes" if is_present else "no"))
