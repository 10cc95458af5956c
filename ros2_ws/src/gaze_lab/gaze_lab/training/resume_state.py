"""How far a run has come: all that it needs to go on exactly, and its losses for people to see."""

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
_SMOOTHING = 0.9


@dataclass
class ResumeState:
    """`state` is the weights and optimizer after `step` steps of `stage`."""

    made_with: dict[str, Any]
    stage: int = 0
    step: int = 0
    state: dict[str, Any] = field(default_factory=dict)
    losses: list[dict[str, float]] = field(default_factory=list)

    @classmethod
    def load(cls, folder: Path) -> "ResumeState | None":
        if not (path := folder / _STATE_FILE).exists():
            return None
        try:
            fields = torch.load(path, "cpu", weights_only=True)
            if fields.pop("format_version") != FORMAT_VERSION:
                raise InputError(f"{path}: it is from a newer askgaze.")
            return cls(**fields)
        except (pickle.UnpicklingError, RuntimeError, EOFError, KeyError, TypeError) as error:
            raise InputError(
                f"{path}: broken ({one_line(error)}). Delete it to start again."
            ) from None

    def save(self, folder: Path) -> None:
        partial = folder / f".{_STATE_FILE}"
        torch.save({"format_version": FORMAT_VERSION, **vars(self)}, partial)
        partial.replace(folder / _STATE_FILE)
        write_atomically(
            folder / "losses.jsonl", "".join(json.dumps(e) + "\n" for e in self.losses).encode()
        )
        _curves(self.losses).savefig(folder / "losses.png", dpi=100)

    @staticmethod
    def discard(folder: Path) -> None:
        (folder / _STATE_FILE).unlink(missing_ok=True)


def _curves(losses: list[dict[str, float]]) -> Figure:
    stages = sorted({each["stage"] for each in losses})
    figure = Figure((5 * len(stages), 3.4), layout="constrained")
    for stage, axes in zip(stages, figure.subplots(1, len(stages), squeeze=False)[0], strict=True):
        own = [each for each in losses if each["stage"] == stage]
        steps, values = [each["step"] for each in own], [each["loss"] for each in own]
        smooth = values[:1]
        for value in values[1:]:
            smooth.append(_SMOOTHING * smooth[-1] + (1 - _SMOOTHING) * value)
        axes.plot(steps, values, color="C0", alpha=0.25)
        axes.plot(steps, smooth, color="C0", label="training")
        if "held_back_loss" in own[-1]:
            axes.plot(steps[-1], own[-1]["held_back_loss"], "o", color="C1", label="held back")
        axes.set(title=f"Stage {stage}", xlabel="Step", ylabel="Loss a reply token", ylim=(0, None))
        axes.legend(frameon=False)
    return figure
