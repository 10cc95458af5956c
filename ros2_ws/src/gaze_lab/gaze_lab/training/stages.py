"""What each stage trains, on which examples, in which order."""

import math
from dataclasses import dataclass

import numpy as np

from gaze_core.errors import InputError
from gaze_lab.synthesis.examples import Example, Shown, TrainingSet
from gaze_lab.training.settings import TrainingSettings
from gaze_vlm.glarify.replies import reasoned

_WARM_UP = 0.05


@dataclass(frozen=True)
class Lesson:
    shown: list[Shown]
    question: str
    reply: str


@dataclass(frozen=True)
class Stage:
    """A `language_rate` of None leaves the language model frozen."""

    number: int
    reasons: bool
    lessons: list[Lesson]
    held_back: list[Lesson]
    batch: int
    projection_rate: float
    language_rate: float | None

    def steps(self, accumulate: int, processes: int) -> int:
        return math.ceil(len(self.lessons) / (self.batch * accumulate * processes))

    def batch_at(self, index: int) -> list[Lesson]:
        """Batches are numbered through all processes. The last step is filled from the start."""
        places = range(index * self.batch, (index + 1) * self.batch)
        return [self.lessons[place % len(self.lessons)] for place in places]


def stages_of(data: TrainingSet, settings: TrainingSettings) -> list[Stage]:
    """GLARIFY's section 4.3, or one of its ablations."""
    blind = settings.heatmaps == "none"

    def stage(number: int, reasons: bool, noisy: bool, rates: tuple[float, float | None]) -> Stage:
        most, epochs, batch = (
            getattr(settings, f"stage{number}_{name}") for name in ("examples", "epochs", "batch")
        )
        chance = np.random.default_rng([settings.training_seed, number])

        def lessons(split: str, most: int | None) -> list[Lesson]:
            usable = [e for e in data.examples if e.split == split and (noisy or e.clean)]
            chosen = chance.permutation(len(usable))[:most]
            return [_lesson(usable[index], reasons, noisy, blind) for index in chosen]

        if not (once := lessons("train", most or None)):
            raise InputError(f"{data.folder}: it has no examples to train stage {number} on.")
        passes = [once[index] for _ in range(epochs) for index in chance.permutation(len(once))]
        return Stage(
            number, reasons, passes, lessons("test", settings.test_examples), batch, *rates
        )

    stages = []
    if settings.stage1_epochs and not blind and not settings.start_from:
        both = settings.reasoning == "both"
        stages.append(stage(1, both, both, (settings.stage1_rate, None)))
    if settings.stage2_epochs:
        rates = 0 if blind else settings.stage2_projection_rate, settings.stage2_rate
        stages.append(stage(2, settings.reasoning != "none", True, rates))
    if not stages:
        raise InputError("These settings skip both stages, so there is nothing to train.")
    return stages


def rate_share(step: int, steps: int) -> float:
    """A short warm-up, and then half a cosine. The paper names no schedule."""
    return min(1, (step + 1) / (_WARM_UP * steps)) * (1 + math.cos(math.pi * step / steps)) / 2


def _lesson(example: Example, reasons: bool, noisy: bool, blind: bool) -> Lesson:
    shown = example.noisy if noisy else example.clean
    if blind:  # A crop would give the gaze away.
        shown = [each for each in shown if not each.box]
    reply = reasoned(example.reasoning, example.answer) if reasons else example.answer
    return Lesson(shown, example.question, reply)
