"""Settings of `askgaze train`. The defaults are for a CPU; `glarify-paper` has the paper's."""

from dataclasses import dataclass

from gaze_core.settings import Settings, setting

_LEARNING_RATE_RANGE = (0, 10)


@dataclass(frozen=True)
class TrainingSettings(Settings):
    """Training"""

    tuning: str = setting(
        "lora",
        "What stage 2 trains: LoRA on the language model's attention, or the full language model.",
        choices=("lora", "full"),
    )
    lora_rank: int = setting(8, "Rank of the LoRA matrices.", within=(1, 1024))
    patch_cells: int = setting(
        8, "Heatmap cells along each side of a visual token; 0 for one per pixel.", within=(0, 512)
    )
    heat_sigma: float = setting(
        0.04, "Gaussian σ of each gaze point, as a share of the view's side.", within=(0.001, 1)
    )
    heatmaps: str = setting(
        "gaze", "none trains without gaze, as an ablation.", choices=("gaze", "none")
    )
    reasoning: str = setting(
        "stage2",
        "The stages that train on reasoning before the answer. With both, stage 1 also uses "
        "noisy traces.",
        choices=("stage2", "both", "none"),
    )
    start_from: str = setting("", "The stage1 folder of an earlier run. Stage 1 is then skipped.")
    stage1_examples: int = setting(
        800, "Maximum examples in stage 1; 0 for all.", within=(0, 10**9)
    )
    stage1_epochs: int = setting(1, "Epochs in stage 1; 0 skips the stage.", within=(0, 1000))
    stage1_batch: int = setting(1, "Batch size per device in stage 1.", within=(1, 4096))
    stage1_rate: float = setting(
        0.04, "Learning rate of the heatmap projection in stage 1.", within=_LEARNING_RATE_RANGE
    )
    stage2_examples: int = setting(
        800, "Maximum examples in stage 2; 0 for all.", within=(0, 10**9)
    )
    stage2_epochs: int = setting(1, "Epochs in stage 2; 0 skips the stage.", within=(0, 1000))
    stage2_batch: int = setting(1, "Batch size per device in stage 2.", within=(1, 4096))
    stage2_rate: float = setting(
        0.0006, "Learning rate of the language model in stage 2.", within=_LEARNING_RATE_RANGE
    )
    stage2_projection_rate: float = setting(
        0.01, "Learning rate of the heatmap projection in stage 2.", within=_LEARNING_RATE_RANGE
    )
    accumulate: int = setting(
        4, "Gradient accumulation: batches per optimizer step.", within=(1, 4096)
    )
    activations: str = setting(
        "keep",
        "recompute turns on gradient checkpointing, which saves memory and is slower.",
        choices=("keep", "recompute"),
    )
    training_seed: int = setting(
        0, "Random seed for the order of examples and LoRA's initialization.", within=(0, 2**31)
    )
    save_every: int = setting(
        10, "Steps between saves of the state that a killed run resumes from.", within=(1, 10**9)
    )
    test_examples: int = setting(
        24, "Test examples on which the loss is measured after each stage.", within=(0, 10**9)
    )
