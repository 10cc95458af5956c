"""Plans the training stages: their samples, order, batches and learning rates."""

import math
from dataclasses import dataclass

import numpy as np

from gaze_core.errors import InputError
from gaze_lab.synthesis.training_set import Example, StoredView, TrainingSet
from gaze_lab.training.settings import TrainingSettings
from gaze_vlm.glarify.replies import format_reply

_WARM_UP_SHARE = 0.05


@dataclass(frozen=True)
class TrainingSample:
    """A prompt's views and question, with the target reply."""

    views: list[StoredView]
    question: str
    reply: str


@dataclass(frozen=True)
class TrainingStage:
    """The data and hyperparameters of one stage."""

    number: int
    reasons: bool
    """Whether the replies include reasoning before the answer."""
    samples: list[TrainingSample]
    """The samples of all epochs, in training order."""
    test_samples: list[TrainingSample]
    batch: int
    projection_lr: float
    language_lr: float | None
    """None freezes the language model."""

    def steps(self, accumulate: int, processes: int) -> int:
        """The number of optimizer steps that cover all samples."""
        return math.ceil(len(self.samples) / (self.batch * accumulate * processes))

    def batch_at(self, index: int) -> list[TrainingSample]:
        """Batch number `index`, counted across all processes. The last step wraps to the start."""
        positions = range(index * self.batch, (index + 1) * self.batch)
        return [self.samples[position % len(self.samples)] for position in positions]


def plan_stages(training_set: TrainingSet, settings: TrainingSettings) -> list[TrainingStage]:
    """Plan the stages of section 4.3 of the GLARIFY paper, or of one of its ablations.

    Raises `InputError` if no stage remains, or if a stage has no examples.
    """
    without_gaze = settings.heatmaps == "none"

    def plan_stage(
        number: int, reasons: bool, noisy: bool, learning_rates: tuple[float, float | None]
    ) -> TrainingStage:
        limit, epochs, batch = (
            getattr(settings, f"stage{number}_{name}") for name in ("examples", "epochs", "batch")
        )
        rng = np.random.default_rng([settings.training_seed, number])

        def draw_samples(split: str, limit: int | None) -> list[TrainingSample]:
            usable = [
                example
                for example in training_set.examples
                if example.split == split and (noisy or example.clean)
            ]
            chosen = rng.permutation(len(usable))[:limit]
            return [_make_sample(usable[index], reasons, noisy, without_gaze) for index in chosen]

        if not (epoch := draw_samples("train", limit or None)):
            raise InputError(
                f"{training_set.folder}: it has no examples to train stage {number} on."
            )
        all_epochs = [epoch[index] for _ in range(epochs) for index in rng.permutation(len(epoch))]
        test_samples = draw_samples("test", settings.test_examples)
        return TrainingStage(number, reasons, all_epochs, test_samples, batch, *learning_rates)

    stages = []
    if settings.stage1_epochs and not without_gaze and not settings.start_from:
        both = settings.reasoning == "both"
        stages.append(plan_stage(1, both, both, (settings.stage1_rate, None)))
    if settings.stage2_epochs:
        projection_lr = 0 if without_gaze else settings.stage2_projection_rate
        learning_rates = projection_lr, settings.stage2_rate
        stages.append(plan_stage(2, settings.reasoning != "none", True, learning_rates))
    if not stages:
        raise InputError("These settings skip both stages, so there is nothing to train.")
    return stages


def learning_rate_factor(step: int, steps: int) -> float:
    """Linear warm-up and cosine decay, as a factor from 0 to 1. The paper gives no schedule."""
    warm_up = min(1, (step + 1) / (_WARM_UP_SHARE * steps))
    return warm_up * (1 + math.cos(math.pi * step / steps)) / 2


def _make_sample(
    example: Example, reasons: bool, noisy: bool, without_gaze: bool
) -> TrainingSample:
    views = example.noisy if noisy else example.clean
    if without_gaze:  # A crop would reveal where the gaze was.
        views = [view for view in views if not view.box]
    reply = format_reply(example.reasoning, example.answer) if reasons else example.answer
    return TrainingSample(views, example.question, reply)
