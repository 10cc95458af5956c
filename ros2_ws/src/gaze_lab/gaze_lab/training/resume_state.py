"""The saved state of an unfinished training run, and its loss curves."""

import json
import pickle
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from matplotlib.figure import Figure

from gaze_core.errors import InputError, one_line
from gaze_core.files.text import write_atomically

FORMAT_VERSION = 1
_STATE_FILE = "resume.pt"
_EMA_DECAY = 0.9


@dataclass
class ResumeState:
    """Everything needed to resume a run exactly. The field names are keys in `resume.pt`."""

    made_with: dict[str, Any]
    """The settings and input hashes, which must be the same when the run resumes."""
    stage: int = 0
    step: int = 0
    state: dict[str, Any] = field(default_factory=dict)
    """The weights and optimizer state after `step` steps of `stage`."""
    losses: list[dict[str, float]] = field(default_factory=list)

    @classmethod
    def load(cls, folder: Path) -> "ResumeState | None":
        """Read a folder's state, or return None. Raises `InputError` if it is corrupt or newer."""
        if not (path := folder / _STATE_FILE).exists():
            return None
        try:
            fields = torch.load(path, "cpu", weights_only=True)
            if fields.pop("format_version") != FORMAT_VERSION:
                raise InputError(f"{path}: it was written by a newer askgaze.")
            return cls(**fields)
        except (pickle.UnpicklingError, RuntimeError, EOFError, KeyError, TypeError) as error:
            raise InputError(
                f"{path}: it is corrupt ({one_line(error)}). Delete it to start again."
            ) from None

    def save(self, folder: Path) -> None:
        """Write the state atomically, with `losses.jsonl` and `losses.png`."""
        partial = folder / f".{_STATE_FILE}"
        torch.save({"format_version": FORMAT_VERSION, **vars(self)}, partial)
        partial.replace(folder / _STATE_FILE)
        lines = "".join(json.dumps(entry) + "\n" for entry in self.losses)
        write_atomically(folder / "losses.jsonl", lines.encode())
        _plot_losses(self.losses).savefig(folder / "losses.png", dpi=100)

    @staticmethod
    def discard(folder: Path) -> None:
        """Delete the state of a finished run. The losses remain."""
        (folder / _STATE_FILE).unlink(missing_ok=True)


def _plot_losses(losses: list[dict[str, float]]) -> Figure:
    stages = sorted({entry["stage"] for entry in losses})
    figure = Figure((5 * len(stages), 3.4), layout="constrained")
    for stage, axes in zip(stages, figure.subplots(1, len(stages), squeeze=False)[0], strict=True):
        entries = [entry for entry in losses if entry["stage"] == stage]
        steps, values = [entry["step"] for entry in entries], [entry["loss"] for entry in entries]
        smoothed = values[:1]
        for value in values[1:]:
            smoothed.append(_EMA_DECAY * smoothed[-1] + (1 - _EMA_DECAY) * value)
        axes.plot(steps, values, color="C0", alpha=0.25)
        axes.plot(steps, smoothed, color="C0", label="training")
        if "held_back_loss" in entries[-1]:
            axes.plot(steps[-1], entries[-1]["held_back_loss"], "o", color="C1", label="test")
        axes.set(
            title=f"Stage {stage}", xlabel="Step", ylabel="Loss per reply token", ylim=(0, None)
        )
        axes.legend(frameon=False)
    return figure
