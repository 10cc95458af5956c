"""The training loop, in one process or as one of several under `accelerate launch`."""

import math
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from safetensors.torch import save
from tqdm import tqdm

from gaze_core.errors import InputError
from gaze_lab.synthesis.training_set import TrainingSet
from gaze_lab.training.resume_state import ResumeState
from gaze_lab.training.run_plan import plan_run
from gaze_lab.training.settings import TrainingSettings
from gaze_lab.training.stages import TrainingStage, learning_rate_factor
from gaze_lab.training.trainable_model import TrainableModel
from gaze_vlm.glarify.checkpoint import write_checkpoint
from gaze_vlm.models import hardware
from gaze_vlm.models.local import LocalModel
from gaze_vlm.settings import ModelSettings

_MIXED_PRECISION = {torch.bfloat16: "bf16", torch.float16: "fp16"}
_MAX_GRADIENT_NORM = 1.0


def start_accelerator(settings: ModelSettings) -> Accelerator:
    """Set up accelerate for the model's device and precision."""
    mixed_precision = _MIXED_PRECISION.get(hardware.choose_dtype(settings), "no")
    on_cpu = hardware.choose_device(settings) == "cpu"
    return Accelerator(cpu=on_cpu, mixed_precision=mixed_precision)


class Trainer:
    """Trains a GLARIFY checkpoint into `folder`, resuming an interrupted run if there is one.

    Construction validates the settings (see `plan_run`). Training is data-parallel: every process
    holds the whole model, and only the main process writes files.
    """

    def __init__(
        self,
        accelerator: Accelerator,
        data: TrainingSet,
        folder: Path,
        model: ModelSettings,
        settings: TrainingSettings,
    ) -> None:
        self._accelerator, self._data, self._folder = accelerator, data, folder
        self._settings = settings
        self._plan = plan_run(data, folder, model, settings, accelerator.num_processes)
        self._progress = self._plan.resume_state

    def train(self) -> None:
        """Run the remaining steps. The final checkpoint appears only when every stage is done."""
        plan = self._plan
        if plan.finished:
            return
        model = TrainableModel(LocalModel(plan.model, plan.files), self._data, plan.metadata)
        if plan.initial_projection:
            model.projection.load_state_dict(plan.initial_projection)
        if self._settings.activations == "recompute":
            model.network.activation_checkpointing_enable()
        for stage in plan.stages:
            if stage.number >= self._progress.stage:
                self._train_stage(model, stage)
                self._accelerator.free_memory()  # Or accelerate would keep this stage's optimizer.
                if stage is not plan.stages[-1]:
                    self._write_checkpoint(model, stage, self._folder / f"stage{stage.number}")
        self._write_checkpoint(model, plan.stages[-1], self._folder)
        if self._accelerator.is_main_process:
            ResumeState.discard(self._folder)
        self._accelerator.wait_for_everyone()

    def _train_stage(self, model: TrainableModel, stage: TrainingStage) -> None:
        accelerator, progress = self._accelerator, self._progress
        optimizer: Any = self._create_optimizer(model, stage)
        peak_lrs = [group["lr"] for group in optimizer.param_groups]
        wrapped, optimizer = accelerator.prepare(model, optimizer)
        if progress.stage == stage.number:
            self._restore_state(model, optimizer)
        else:
            progress.stage, progress.step = stage.number, 0

        steps = stage.steps(self._settings.accumulate, accelerator.num_processes)
        bar = tqdm(
            range(progress.step, steps), f"Stage {stage.number}", steps, initial=progress.step,
            mininterval=1, disable=not accelerator.is_main_process,
        )  # fmt: skip
        model.network.get_decoder().train()
        for step in bar:
            for group, peak_lr in zip(optimizer.param_groups, peak_lrs, strict=True):
                group["lr"] = peak_lr * learning_rate_factor(step, steps)
            loss = self._accumulate_gradients(wrapped, stage, step)
            if math.isnan(loss):
                raise InputError(
                    f"The loss is NaN in stage {stage.number}. Lower its learning rates."
                )
            accelerator.clip_grad_norm_(model.parameters(), _MAX_GRADIENT_NORM)
            optimizer.step()
            optimizer.zero_grad()
            progress.step = step + 1
            progress.losses.append({"stage": stage.number, "step": step + 1, "loss": loss})
            bar.set_postfix(loss=f"{loss:.3f}", refresh=False)
            if progress.step == steps and stage.test_samples:
                progress.losses[-1]["held_back_loss"] = self._validation_loss(model, stage)
            if progress.step == steps or progress.step % self._settings.save_every == 0:
                self._save_state(model, optimizer)

    def _create_optimizer(self, model: TrainableModel, stage: TrainingStage) -> torch.optim.AdamW:
        """Unfreeze what the stage trains, and give each part its own learning rate."""
        model.projection.requires_grad_(bool(stage.projection_lr) or stage.number == 1)
        groups: list[dict[str, Any]] = [
            {"params": [*model.projection.parameters()], "lr": stage.projection_lr}
        ]
        if stage.language_lr is not None:
            parameters = model.unfreeze_language_model(self._settings)
            groups.append({"params": parameters, "lr": stage.language_lr})
        return torch.optim.AdamW(groups, weight_decay=0)

    def _accumulate_gradients(self, wrapped: Any, stage: TrainingStage, step: int) -> float:
        """Run one optimizer step's batches, and return their mean loss over all processes."""
        accelerator, batches, losses = self._accelerator, self._settings.accumulate, []
        for batch in range(batches):
            index = (step * batches + batch) * accelerator.num_processes + accelerator.process_index
            torch.manual_seed(self._settings.training_seed + index)  # Makes dropout resumable.
            with accelerator.no_sync(wrapped) if batch < batches - 1 else nullcontext():
                loss = wrapped(stage.batch_at(index)) / batches
                accelerator.backward(loss)
            losses.append(loss.detach())
        return self._mean_over_processes(torch.stack(losses).sum())

    @torch.no_grad()
    def _validation_loss(self, model: TrainableModel, stage: TrainingStage) -> float:
        accelerator = self._accelerator
        shard = stage.test_samples[accelerator.process_index :: accelerator.num_processes]
        zero = torch.zeros((), device=accelerator.device)
        total = sum((model([sample]) for sample in shard), zero)
        return self._mean_over_processes(
            total * accelerator.num_processes / len(stage.test_samples)
        )

    def _mean_over_processes(self, value: torch.Tensor) -> float:
        return round(float(self._accelerator.reduce(value, "mean")), 5)

    def _save_state(self, model: TrainableModel, optimizer: Any) -> None:
        if self._accelerator.is_main_process:
            scaler = self._accelerator.scaler
            self._progress.state = {
                "weights": model.trainable_state(),
                "optimizer": optimizer.state_dict(),
                "scaler": scaler.state_dict() if scaler else {},
            }
            self._progress.save(self._folder)

    def _restore_state(self, model: TrainableModel, optimizer: Any) -> None:
        state = self._progress.state
        model.load_state_dict(state["weights"], strict=False)
        optimizer.load_state_dict(state["optimizer"])
        if self._accelerator.scaler and state["scaler"]:
            self._accelerator.scaler.load_state_dict(state["scaler"])

    def _write_checkpoint(self, model: TrainableModel, stage: TrainingStage, folder: Path) -> None:
        if self._accelerator.is_main_process:
            training = {
                "stages": [s.number for s in self._plan.stages if s.number <= stage.number],
                "settings": self._progress.made_with,
                "data": self._data.description,
            }
            metadata = replace(self._plan.metadata, reasons=stage.reasons, training=training)
            tensors = model.checkpoint_tensors(hardware.choose_dtype(self._plan.model))
            write_checkpoint(folder, metadata, save(tensors))
