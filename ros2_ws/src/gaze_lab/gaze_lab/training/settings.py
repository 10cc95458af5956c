"""What a user chooses about training. The defaults suit a CPU; `glarify-paper` has the paper's."""

from dataclasses import dataclass

from gaze_core.settings import Settings, setting

_RATE = (0, 10)


@dataclass(frozen=True)
class TrainingSettings(Settings):
    """Training"""

    tuning: str = setting(
        "lora",
        "Stage 2 trains a LoRA on the language model's attention, or all of that model.",
        choices=("lora", "full"),
    )
    lora_rank: int = setting(8, "The LoRA's rank.", within=(1, 1024))
    patch_cells: int = setting(
        8, "Heatmap cells along a visual token's side; 0 for one a pixel.", within=(0, 512)
    )
    heat_sigma: float = setting(
        0.04, "Spread of each gaze point, as a share of the view's side.", within=(0.001, 1)
    )
    heatmaps: str = setting(
        "gaze",
        "none trains a model that is blind to gaze, to compare with.",
        choices=("gaze", "none"),
    )
    reasoning: str = setting(
        "stage2",
        "Which stages learn to reason first. With both, stage 1 has noisy traces too.",
        choices=("stage2", "both", "none"),
    )
    start_from: str = setting("", "An earlier run's stage1 folder, in place of stage 1.")
    stage1_examples: int = setting(800, "Most examples in stage 1; 0 for all.", within=(0, 10**9))
    stage1_epochs: int = setting(1, "Passes over them; 0 skips the stage.", within=(0, 1000))
    stage1_batch: int = setting(1, "Examples at once on each device.", within=(1, 4096))
    stage1_rate: float = setting(0.04, "The projection's learning rate.", within=_RATE)
    stage2_examples: int = setting(800, "Most examples in stage 2; 0 for all.", within=(0, 10**9))
    stage2_epochs: int = setting(1, "Passes over them; 0 skips the stage.", within=(0, 1000))
    stage2_batch: int = setting(1, "Examples at once on each device.", within=(1, 4096))
    stage2_rate: float = setting(0.0006, "The language model's learning rate.", within=_RATE)
    stage2_projection_rate: float = setting(0.01, "The projection's, in stage 2.", within=_RATE)
    accumulate: int = setting(4, "Batches in each step.", within=(1, 4096))
    activations: str = setting(
        "keep", "recompute trades time for memory.", choices=("keep", "recompute")
    )
    training_seed: int = setting(
        0, "Sets the examples' order and the LoRA's start.", within=(0, 2**31)
    )
    save_every: int = setting(10, "Steps between saves; a kill loses no more.", within=(1, 10**9))
    test_examples: int = setting(
        24, "Held-back examples on which to measure the loss after each stage.", within=(0, 10**9)
    )
