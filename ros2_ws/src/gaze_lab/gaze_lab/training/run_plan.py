"""Planning a training run: its settings are validated and resolved before any weights load."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from safetensors.torch import load

from gaze_core.errors import InputError
from gaze_core.files.output_folders import require_same_settings
from gaze_core.inference.hub import fingerprint
from gaze_lab.synthesis.training_set import TrainingSet
from gaze_lab.training.resume_state import ResumeState
from gaze_lab.training.settings import TrainingSettings
from gaze_lab.training.stages import TrainingStage, plan_stages
from gaze_vlm.glarify.checkpoint import (
    METADATA_FILE,
    CheckpointMetadata,
    find_checkpoint,
    read_checkpoint,
)
from gaze_vlm.models import hardware
from gaze_vlm.models.checkpoint_adapter import Tensors, tensors_of_kind
from gaze_vlm.models.loading import require_local_backend
from gaze_vlm.preset import ModelFiles, find_model
from gaze_vlm.settings import ModelSettings

_MAY_CHANGE_ON_RESUME = ("save_every", "activations", "start_from")


@dataclass(frozen=True)
class RunPlan:
    """What a training run will do.

    Attributes:
        model: The model's settings, with this process's share of the threads.
        files: The base model's preset and weights.
        stages: The stages to train, in order.
        metadata: The metadata that every stage's checkpoint shares.
        initial_projection: The projection from `start_from`, or nothing.
        resume_state: Where an interrupted run stopped, or a new state.
        finished: The output folder already holds this run's final checkpoint.
    """

    model: ModelSettings
    files: ModelFiles
    stages: list[TrainingStage]
    metadata: CheckpointMetadata
    initial_projection: Tensors
    resume_state: ResumeState
    finished: bool


def plan_run(
    data: TrainingSet,
    folder: Path,
    model: ModelSettings,
    settings: TrainingSettings,
    processes: int,
) -> RunPlan:
    """Plan a run into `folder`. `InputError` is raised if that holds a run with other settings."""
    require_local_backend(model, "train")
    stages, files = plan_stages(data, settings), find_model(model)
    local_processes = int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    threads = model.threads or max(1, hardware.choose_threads(model) // local_processes)
    metadata = CheckpointMetadata(
        base_model=files.preset.source,
        base_fingerprint=fingerprint(files.folder),
        patch_cells=settings.patch_cells or files.preset.token_px,
        heat_sigma=settings.heat_sigma,
        reasons=False,
    )
    projection, projection_sha256 = _initial_projection(settings, metadata)

    identity = {k: v for k, v in settings.values().items() if k not in _MAY_CHANGE_ON_RESUME}
    identity |= {
        "base_fingerprint": metadata.base_fingerprint,
        "examples_sha256": data.sha256,
        "start_sha256": projection_sha256,
        "processes": processes,
    }
    resume_state = ResumeState.load(folder) or ResumeState(identity)
    finished = (folder / METADATA_FILE).exists()
    previous = resume_state.made_with
    if finished:
        previous = read_checkpoint(folder).metadata.training.get("settings", {})
    require_same_settings(folder, previous, identity)
    model = replace(model, threads=threads, voice="")
    return RunPlan(model, files, stages, metadata, projection, resume_state, finished)


def _initial_projection(
    settings: TrainingSettings, metadata: CheckpointMetadata
) -> tuple[Tensors, str]:
    """Load the stage 1 checkpoint that `start_from` names. Returns its tensors and its digest."""
    if not (name := settings.start_from):
        return {}, ""
    checkpoint = find_checkpoint(name, metadata.base_model)
    tensors, start = load(checkpoint.weights()), checkpoint.metadata
    if len(projection := tensors_of_kind(tensors, "projection")) < len(tensors):
        raise InputError(f"start_from is {name}, which is past stage 1. Give a stage1 folder.")
    if (start.patch_cells, start.heat_sigma) != (metadata.patch_cells, metadata.heat_sigma):
        raise InputError(
            f"{name} has patch_cells {start.patch_cells} and heat_sigma {start.heat_sigma}. "
            "Train with the same values."
        )
    if settings.heatmaps == "none":
        raise InputError("start_from gives a projection, so it cannot go with heatmaps 'none'.")
    return projection, start.weights_sha256
