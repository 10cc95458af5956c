"""Full-size Qwen2.5-VL on CUDA with random weights, beside stock transformers on the same ones.

The clock runs from a question's frame and gaze to the first token, with nothing done ahead; then
again with the work done ahead. Hearing is not in it. A token is one byte here, so the prompt is
longer than the real tokenizer's.
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
import transformers

from benchmarks.qwen_sizes import SIZES, qwen_config
from benchmarks.result_files import ResultFile, print_table
from gaze_core.images import frame_from_rgb
from gaze_core.records import GazeSample, Query
from gaze_lab.bench.roofline import roofline_bounds
from gaze_lab.bench.stock_transformers import StockModel
from gaze_lab.offline import photograph_query
from gaze_sim import demo_scene
from gaze_tracker.queries import QueryBuilder
from gaze_vlm.answerer import answer
from gaze_vlm.cancellation import never
from gaze_vlm.methods import model_input
from gaze_vlm.models.loading import load_model
from gaze_vlm.settings import MethodSettings, ModelSettings
from tests.tiny_qwen import SPECIAL, TEMPLATE, save_tokenizer

QUESTION, ROUNDS, TOKENS = "What is this?", 20, 32


def save_random(size: str, folder: Path) -> None:
    ids, _ = save_tokenizer(folder, SPECIAL, TEMPLATE)
    config = qwen_config(size)
    config.image_token_id, config.video_token_id = ids["<|image_pad|>"], ids["<|video_pad|>"]
    with torch.device("cuda"):
        network = transformers.AutoModelForImageTextToText.from_config(config, dtype=torch.bfloat16)
    network.save_pretrained(folder)
    segmenter = transformers.Sam2Model(transformers.Sam2Config())
    segmenter.save_pretrained(folder / "segmenter")


def new_query(chance: np.random.Generator) -> Query:
    """No two have the same pixels, so that nothing is found remembered."""
    left, top = chance.integers(40, size=2)
    scene = demo_scene.wall()[top:, left:][: demo_scene.HEIGHT_PX, : demo_scene.WIDTH_PX]
    frame = frame_from_rgb(0, scene // 2 + chance.integers(120, size=3, dtype=np.uint8))
    x, y = chance.uniform(0.2, 0.8, 2)
    gaze = [GazeSample(i * 5_000_000, x, y) for i in range(300)]
    return photograph_query(frame, gaze, QUESTION, QueryBuilder())


def measure(size: str, folder: Path, rows: ResultFile) -> None:
    save_random(size, folder)
    brief = {"max_new_tokens": TOKENS, "max_sentences": 0, "segmenter": str(folder / "segmenter")}
    referent, full = MethodSettings(**brief), MethodSettings("full", **brief)
    started = time.perf_counter()
    model = load_model(ModelSettings(str(folder), "cuda"), method=referent)
    start_s = time.perf_counter() - started
    stock = StockModel(folder, "bfloat16", "cuda")

    def ours(method: MethodSettings, ahead: bool, query: Query) -> tuple[float, float, int]:
        if ahead:
            model.prepare(model_input(query, method, model.preset), 1, never)
        outcome = answer(query, model, method)
        first_ms, all_ms = (outcome.timings_ms[stage] for stage in ("first_token", "total"))
        steps = outcome.generated_tokens - 1
        return (
            first_ms,
            np.nan if ahead else steps * 1000 / (all_ms - first_ms),
            outcome.total_tokens,
        )

    def theirs(shrunken: bool, query: Query) -> tuple[float, float, int]:
        reply = stock.reply(query.keyframe.frame, QUESTION, shrunken, TOKENS)
        return reply.first_token_ms, reply.tokens_a_second, reply.prompt_tokens

    contenders: dict[str, Callable[[Query], tuple[float, float, int]]] = {
        "askgaze, worked ahead": partial(ours, referent, True),
        "askgaze": partial(ours, referent, False),
        "askgaze, --method full": partial(ours, full, False),
        "stock, shrunken": partial(theirs, True),
        "stock": partial(theirs, False),
    }
    chance, runs = np.random.default_rng(0), {name: [] for name in contenders}
    for _ in range(ROUNDS + 1):
        for name, contender in contenders.items():
            runs[name].append(contender(new_query(chance)))
    largest = model_input(new_query(chance), full, model.preset).views[0].shape
    floor = roofline_bounds(model, [largest], runs["askgaze, --method full"][0][2])
    for name, (_, *warm) in runs.items():
        first_ms, rates, tokens = zip(*warm, strict=True)
        rows.add(
            gpu=torch.cuda.get_device_name(),
            size=size,
            contender=name,
            tokens=statistics.median(tokens),
            first_token_ms=np.percentile(first_ms, [50, 95]).round(1).tolist(),
            tokens_a_second=None if np.isnan(rates[0]) else round(statistics.median(rates), 1),
            **({"floor": floor, "start_s": round(start_s, 1)} if name.endswith("full") else {}),
        )


def main() -> None:
    if not torch.cuda.is_available():
        sys.exit("This benchmark needs a CUDA GPU with 40 GB.")
    rows = ResultFile("qwen_speed")
    for size in SIZES:
        if not rows.where(size=size):
            with tempfile.TemporaryDirectory() as folder:
                measure(size, Path(folder), rows)
    columns = ["size", "contender", "tokens", "first_token_ms", "tokens_a_second"]
    print_table(columns, [[row[name] for name in columns] for row in rows.where()])


if __name__ == "__main__":
    main()
