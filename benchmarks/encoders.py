"""Ways to run SmolVLM's vision encoder: time for one tile, and what it does to the answers.

Times are interleaved in one run. Accuracy is on the reporting photographs of COCO, for the
original and the one that askgaze uses.
"""

import copy
import os
import statistics
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers.modeling_outputs import BaseModelOutput

from benchmarks.objects import WORDING, Objects
from benchmarks.results import Rows, data_folder, print_table
from gaze_lab.scoring.names import first_named
from gaze_vlm.answerer import answer
from gaze_vlm.methods import model_input
from gaze_vlm.models import int8_encoder
from gaze_vlm.models.local import LocalModel
from gaze_vlm.settings import MethodSettings, ModelSettings

REFERENCE, OURS = "torch float32", "ONNX Runtime int8, scaled by token"
QUESTIONS = 200


class Adapter(torch.nn.Module):
    def __init__(self, run: Any) -> None:
        super().__init__()
        self._run = [run]

    def forward(self, inputs_embeds: torch.Tensor, **_: Any) -> BaseModelOutput:
        return BaseModelOutput(
            last_hidden_state=torch.as_tensor(self._run[0](inputs_embeds)).float()
        )


def contenders(model: LocalModel, folder: Path) -> dict[str, torch.nn.Module]:
    os.environ["CI"] = "true"  # The only switch that stops OpenVINO's telemetry on import.
    import openvino

    original, threads = model.network.model.vision_model.encoder, model.threads
    int8_encoder.export(original, folder / "float32.onnx")
    int8_encoder.quantize(folder / "float32.onnx", folder / "int8.onnx")
    half = copy.deepcopy(original).bfloat16()
    dynamic = torch.ao.quantization.quantize_dynamic(original, {torch.nn.Linear})
    compiled = openvino.compile_model(folder / "float32.onnx", "CPU")
    return {
        REFERENCE: original,
        "torch bfloat16": Adapter(lambda x: half(inputs_embeds=x.bfloat16()).last_hidden_state),
        "torch int8": dynamic,
        "OpenVINO": Adapter(lambda x: compiled(x.numpy())[0]),
        "ONNX Runtime float32": int8_encoder.OnnxEncoder(folder / "float32.onnx", threads),
        "ONNX Runtime int8": int8_encoder.OnnxEncoder(folder / "int8.onnx", threads),
        OURS: int8_encoder.int8_encoder(original, model.revision, threads),
    }


@torch.inference_mode()
def measure_speed(model: LocalModel, encoders: Any, views: list[Any], rows: Rows) -> None:
    seconds: dict[str, list[float]] = {name: [] for name in encoders}
    errors: dict[str, list[float]] = {name: [] for name in encoders}
    for view in views:
        for name, encoder in encoders.items():
            model.network.model.vision_model.encoder = encoder
            started = time.perf_counter()
            (tokens,) = model.family.encode(model.network, [view])
            seconds[name].append(time.perf_counter() - started)
            if name == REFERENCE:
                exact = tokens
            errors[name].append(float((tokens - exact).norm() / exact.norm()))
    for name in encoders:
        median_s, error = statistics.median(seconds[name][1:]), statistics.mean(errors[name])
        rows.add(encoder=name, seconds=round(median_s, 3), token_error=round(error, 3))


def main() -> None:
    objects, speed, rows = Objects(data_folder(__doc__)), Rows("encoder_speed"), Rows("encoders")
    targets, method = (
        objects.targets(QUESTIONS, tuning=False),
        MethodSettings(method="roi", max_new_tokens=12),
    )
    model = LocalModel(ModelSettings(device="cpu", precision="float32", encoder="torch"))
    model.preset = replace(model.preset, **WORDING)
    with tempfile.TemporaryDirectory() as folder:
        encoders = contenders(model, Path(folder))
    if not speed.where():
        views = [model_input(t.query("?"), method, model.preset).views[0] for t in targets[:6]]
        measure_speed(model, encoders, views, speed)

    for number, target in enumerate(targets, 1):
        print(f"\r{number}/{len(targets)}", end="", file=sys.stderr)
        for name in (REFERENCE, OURS):
            if not rows.where(encoder=name, id=target.id):
                model.network.model.vision_model.encoder = encoders[name]
                text = answer(target.query("What is this?"), model, method).text
                right = first_named(text) == target.category
                rows.add(encoder=name, id=target.id, answer=text, right=right)

    base_s = speed.where(encoder=REFERENCE)[0]["seconds"]
    table = [
        [
            r["encoder"],
            f"{r['seconds']:.2f}",
            f"{base_s / r['seconds']:.2f}×",
            f"{r['token_error']:.1%}",
        ]
        for r in speed.where()
    ]
    print_table(["Encoder", "Seconds", "Speed", "Error in the visual tokens"], table)
    exact, ours = (
        np.array([r["right"] for r in rows.where(encoder=n)], int) for n in (REFERENCE, OURS)
    )
    resampled = np.random.default_rng(0).choice(ours - exact, (10_000, len(ours))).mean(1)
    low, high = np.percentile(resampled, [2.5, 97.5]) * 100
    print(f"\nNamed right, of {len(ours)}: {REFERENCE} {exact.sum()}, {OURS} {ours.sum()}.")
    print(f"Paired 95% interval of the difference: {low:+.1f} to {high:+.1f} points.")


if __name__ == "__main__":
    main()
