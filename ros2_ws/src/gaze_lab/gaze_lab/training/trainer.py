"""A run of training, in one process or as one of several under `accelerate launch`."""

import os
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from safetensors.torch import load, save
from tqdm import tqdm

from gaze_core.errors import InputError
from gaze_core.files.output_folders import require_same_settings
from gaze_core.inference.hub import fingerprint
from gaze_lab.synthesis.training_set import TrainingSet
from gaze_lab.training.resume_state import ResumeState
from gaze_lab.training.settings import TrainingSettings
from gaze_lab.training.stages import TrainingStage, learning_rate_factor, plan_stages
from gaze_lab.training.trainable_model import TrainableModel
from gaze_vlm.glarify.checkpoint import (
    DESCRIPTION_FILE,
    CheckpointMetadata,
    find_checkpoint,
    read_checkpoint,
    write_checkpoint,
)
from gaze_vlm.models import hardware
from gaze_vlm.models.checkpoint_adapter import Tensors, named
from gaze_vlm.models.local import LocalModel
from gaze_vlm.preset import find_model
from gaze_vlm.settings import ModelSettings

_MIXED = {torch.bfloat16: "bf16", torch.float16: "fp16"}
_MAY_CHANGE = ("save_every", "activations", "start_from")


def start_accelerator(settings: ModelSettings) -> Accelerator:
    on_cpu = hardware.choose_device(settings) == "cpu"
    return Accelerator(
        cpu=on_cpu, mixed_precision=_MIXED.get(hardware.choose_dtype(settings), "no")
    )


class Trainer:
    """Every process holds the whole model, so the first one alone saves."""

    def __init__(
        self,
        accelerator: Accelerator,
        data: TrainingSet,
        folder: Path,
        model: ModelSettings,
        settings: TrainingSettings,
    ) -> None:
        self._accelerator, self._data, self._folder = accelerator, data, folder
        self._settings, self._stages = settings, plan_stages(data, settings)
        sharing = int(os.environ.get("LOCAL_WORLD_SIZE", 1))
        threads = model.threads or max(1, hardware.choose_threads(model) // sharing)
        self._model = replace(model, threads=threads, voice="")
        preset, weights = find_model(model)
        cells = settings.patch_cells or preset.token_px
        self._description = CheckpointMetadata(
            preset.source, fingerprint(weights), cells, settings.heat_sigma, reasons=False
        )
        self._start, start_sha256 = self._starting_projection()
        made_with = {name: v for name, v in settings.values().items() if name not in _MAY_CHANGE}
        made_with |= {
            "base_fingerprint": self._description.base_fingerprint,
            "examples_sha256": data.sha256,
            "start_sha256": start_sha256,
            "processes": accelerator.num_processes,
        }
        self._progress = ResumeState.load(folder) or ResumeState(made_with)
        self._finished = (folder / DESCRIPTION_FILE).exists()
        then = self._progress.made_with
        if self._finished:
            then = read_checkpoint(folder).description.training.get("settings", {})
        require_same_settings(folder, then, made_with)

    def train(self) -> None:
        """Do what is left. The checkpoint's description appears only when all is done."""
        if self._finished:
            return
        learner = TrainableModel(LocalModel(self._model), self._data, self._description)
        if self._start:
            learner.projection.load_state_dict(self._start)
        if self._settings.activations == "recompute":
            learner.network.activation_checkpointing_enable()
        for stage in self._stages:
            if stage.number >= self._progress.stage:
                self._train_stage(learner, stage)
                self._accelerator.free_memory()  # Or it would go on using that stage's optimizer.
                if stage is not self._stages[-1]:
                    self._write(learner, stage, self._folder / f"stage{stage.number}")
        self._write(learner, self._stages[-1], self._folder)
        if self._accelerator.is_main_process:
            ResumeState.discard(self._folder)
        self._accelerator.wait_for_everyone()

    def _train_stage(self, learner: TrainableModel, stage: TrainingStage) -> None:
        accelerator, progress = self._accelerator, self._progress
        learner.projection.requires_grad_(bool(stage.projection_lr) or stage.number == 1)
        groups: list[dict[str, Any]] = [
            {"params": [*learner.projection.parameters()], "lr": stage.projection_lr}
        ]
        if stage.language_lr is not None:
            language = learner.free_language_model(self._settings)
            groups.append({"params": language, "lr": stage.language_lr})
        rates = [group["lr"] for group in groups]
        wrapped, optimizer = accelerator.prepare(learner, torch.optim.AdamW(groups, weight_decay=0))
        if progress.stage == stage.number:
            self._restore(learner, optimizer)
        else:
            progress.stage, progress.step = stage.number, 0

        steps = stage.steps(self._settings.accumulate, accelerator.num_processes)
        bar = tqdm(
            range(progress.step, steps), f"Stage {stage.number}", steps, initial=progress.step,
            mininterval=1, disable=not accelerator.is_main_process,
        )  # fmt: skip
        learner.network.get_decoder().train()
        for step in bar:
            for group, rate in zip(optimizer.param_groups, rates, strict=True):
                group["lr"] = rate * learning_rate_factor(step, steps)
            loss = self._mean(torch.stack([*self._gradients(wrapped, stage, step)]).sum())
            if loss != loss:
                raise InputError(f"The loss is NaN in stage {stage.number}. Lower its rates.")
            accelerator.clip_grad_norm_(learner.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            progress.step = step + 1
            progress.losses.append({"stage": stage.number, "step": step + 1, "loss": loss})
            bar.set_postfix(loss=f"{loss:.3f}", refresh=False)
            if progress.step == steps and stage.held_back:
                progress.losses[-1]["held_back_loss"] = self._held_back_loss(learner, stage)
            if progress.step == steps or progress.step % self._settings.save_every == 0:
                self._save(learner, optimizer)

    def _gradients(self, wrapped: Any, stage: TrainingStage, step: int) -> Iterator[torch.Tensor]:
        """Adds up one step's gradients, and yields each batch's share of its loss."""
        accelerator, count = self._accelerator, self._settings.accumulate
        for part in range(count):
            index = (step * count + part) * accelerator.num_processes + accelerator.process_index
            torch.manual_seed(self._settings.training_seed + index)  # For a model with dropout.
            with accelerator.no_sync(wrapped) if part < count - 1 else nullcontext():
                loss = wrapped(stage.batch_at(index)) / count
                accelerator.backward(loss)
            yield loss.detach()

    @torch.no_grad()
    def _held_back_loss(self, learner: TrainableModel, stage: TrainingStage) -> float:
        accelerator = self._accelerator
        own = stage.held_back[accelerator.process_index :: accelerator.num_processes]
        total = sum((learner([each]) for each in own), torch.zeros((), device=accelerator.device))
        return self._mean(total * accelerator.num_processes / len(stage.held_back))

    def _mean(self, value: torch.Tensor) -> float:
        return round(float(self._accelerator.reduce(value, "mean")), 5)

    def _save(self, learner: TrainableModel, optimizer: Any) -> None:
        if self._accelerator.is_main_process:
            scaler = self._accelerator.scaler
            self._progress.state = {
                "weights": learner.learning_weights(),
                "optimizer": optimizer.state_dict(),
                "scaler": scaler.state_dict() if scaler else {},
            }
            self._progress.save(self._folder)

    def _restore(self, learner: TrainableModel, optimizer: Any) -> None:
        state = self._progress.state
        learner.load_state_dict(state["weights"], strict=False)
        optimizer.load_state_dict(state["optimizer"])
        if self._accelerator.scaler and state["scaler"]:
            self._accelerator.scaler.load_state_dict(state["scaler"])

    def _write(self, learner: TrainableModel, stage: TrainingStage, folder: Path) -> None:
        if self._accelerator.is_main_process:
            training = {
                "stages": [each.number for each in self._stages if each.number <= stage.number],
                "settings": self._progress.made_with,
                "data": self._data.description,
            }
            description = replace(self._description, reasons=stage.reasons, training=training)
            tensors = learner.checkpoint_tensors(hardware.choose_dtype(self._model))
            write_checkpoint(folder, description, save(tensors))

    def _starting_projection(self) -> tuple[Tensors, str]:
        if not (name := self._settings.start_from):
            return {}, ""
        ours = self._description
        checkpoint = find_checkpoint(name, ours.base_model)
        tensors, theirs = load(checkpoint.weights()), checkpoint.description
        if len(projection := named(tensors, "projection")) < len(tensors):
            raise InputError(f"start_from is {name}, which is past stage 1. Give a stage1 folder.")
        if (theirs.patch_cells, theirs.heat_sigma) != (ours.patch_cells, ours.heat_sigma):
            raise InputError(
                f"{name} has patch_cells {theirs.patch_cells} and heat_sigma {theirs.heat_sigma}. "
                "Give the same."
            )
        if self._settings.heatmaps == "none":
            raise InputError("start_from gives a projection, so it cannot go with heatmaps 'none'.")
        return projection, theirs.weights_sha256
