"""What each stage trains, on which examples, in which order."""

import math
from dataclasses import dataclass

import numpy as np

from gaze_core.errors import InputError
from gaze_lab.synthesis.training_set import Example, Shown, TrainingSet
from gaze_lab.training.settings import TrainingSettings
from gaze_vlm.glarify.replies import format_reply

_WARM_UP = 0.05


@dataclass(frozen=True)
class TrainingSample:
    shown: list[Shown]
    question: str
    reply: str


@dataclass(frozen=True)
class TrainingStage:
    """A `language_lr` of None leaves the language model frozen."""

    number: int
    reasons: bool
    samples: list[TrainingSample]
    held_back: list[TrainingSample]
    batch: int
    projection_lr: float
    language_lr: float | None

    def steps(self, accumulate: int, processes: int) -> int:
        return math.ceil(len(self.samples) / (self.batch * accumulate * processes))

    def batch_at(self, index: int) -> list[TrainingSample]:
        """Batches are numbered through all processes. The last step is filled from the start."""
        places = range(index * self.batch, (index + 1) * self.batch)
        return [self.samples[place % len(self.samples)] for place in places]


def plan_stages(data: TrainingSet, settings: TrainingSettings) -> list[TrainingStage]:
    """GLARIFY's section 4.3, or one of its ablations."""
    blind = settings.heatmaps == "none"

    def stage(
        number: int, reasons: bool, noisy: bool, rates: tuple[float, float | None]
    ) -> TrainingStage:
        most, epochs, batch = (
            getattr(settings, f"stage{number}_{name}") for name in ("examples", "epochs", "batch")
        )
        chance = np.random.default_rng([settings.training_seed, number])

        def samples(split: str, most: int | None) -> list[TrainingSample]:
            usable = [e for e in data.examples if e.split == split and (noisy or e.clean)]
            chosen = chance.permutation(len(usable))[:most]
            return [_lesson(usable[index], reasons, noisy, blind) for index in chosen]

        if not (get_or_compute := samples("train", most or None)):
            raise InputError(f"{data.folder}: it has no examples to train stage {number} on.")
        passes = [
            get_or_compute[index]
            for _ in range(epochs)
            for index in chance.permutation(len(get_or_compute))
        ]
        return TrainingStage(
            number, reasons, passes, samples("test", settings.test_examples), batch, *rates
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


def learning_rate_factor(step: int, steps: int) -> float:
    """A short warm-up, and then half a cosine. The paper names no schedule."""
    return min(1, (step + 1) / (_WARM_UP * steps)) * (1 + math.cos(math.pi * step / steps)) / 2


def _lesson(example: Example, reasons: bool, noisy: bool, blind: bool) -> TrainingSample:
    shown = example.noisy if noisy else example.clean
    if blind:  # A crop would give the gaze away.
        shown = [each for each in shown if not each.box]
    reply = format_reply(example.reasoning, example.answer) if reasons else example.answer
    return TrainingSample(shown, example.question, reply)
