"""Time to the first token, ours against stock transformers, interleaved on the same weights."""

import json
import statistics
import sys
import time
from argparse import Namespace
from collections.abc import Callable
from functools import partial

import numpy as np

from askgaze.configuration import Values
from gaze_core.errors import InputError
from gaze_core.images import frame_of_pixels
from gaze_core.records import GazeSample
from gaze_lab import demo_scene
from gaze_lab.demo_gaze import Look, gaze_path
from gaze_lab.offline import photograph_query
from gaze_tracker.queries import QueryBuilder
from gaze_vlm.answerer import answer
from gaze_vlm.fitting import prepare_fitting
from gaze_vlm.outlines import find_outline
from gaze_vlm.preset import find_model
from gaze_vlm.settings import MethodSettings, ModelSettings

_QUESTION = "What is this?"
_TITLES = {"ours": "askgaze", "stock_shrunken": "stock, one tile", "stock": "stock, full frame"}


def run(values: Values, arguments: Namespace) -> int:
    if arguments.rounds < 1:
        raise InputError(f"--rounds is {arguments.rounds}, but must be at least 1.")
    settings = ModelSettings.pick(values)
    _, folder = find_model(settings)
    from gaze_lab.stock import StockModel
    from gaze_vlm.models.local import LocalModel

    width, height = demo_scene.WIDTH_PX, demo_scene.HEIGHT_PX
    frame = frame_of_pixels(0, demo_scene.wall()[:height, :width])
    times_s = np.arange(0, 1.5, 1 / 200)
    path = gaze_path([Look(1.5, *demo_scene.PLACES_PX["coffee"], 40)], times_s, seed=0)
    gaze = [
        GazeSample(round(t * 1e9), x / width, y / height)
        for t, (x, y) in zip(times_s, path, strict=True)
    ]

    model = LocalModel(settings)
    model.warm_up()
    method = MethodSettings.pick(values | {"max_new_tokens": 1})

    prepare_fitting(method)

    def ours() -> int:
        find_outline.cache_clear()
        query = photograph_query(frame, gaze, _QUESTION, QueryBuilder.pick(values))
        outcome = answer(query, model, method)
        if outcome.failure:
            raise InputError(f"The model failed: {outcome.detail}")
        return outcome.total_tokens

    print("Finding the faster precision for stock transformers…", file=sys.stderr)
    stocks = {p: StockModel(folder, p, model.network.device) for p in ("float32", "bfloat16")}
    trial_ms = {}
    for precision, candidate in stocks.items():
        candidate.first_token(frame, _QUESTION, shrunken=True)
        trial_ms[precision], _ = _timed(partial(candidate.first_token, frame, _QUESTION, True))
    fastest = min(trial_ms, key=trial_ms.__getitem__)
    stock = stocks[fastest]
    stocks.clear()

    contenders: dict[str, Callable[[], int]] = {
        "ours": ours,
        "stock_shrunken": partial(stock.first_token, frame, _QUESTION, shrunken=True),
        "stock": partial(stock.first_token, frame, _QUESTION, shrunken=False),
    }
    runs_ms: dict[str, list[float]] = {name: [] for name in contenders}
    tokens = {}
    for number in range(1, arguments.rounds + 1):
        print(f"Round {number} of {arguments.rounds}…", file=sys.stderr)
        for name in ("ours", "stock_shrunken", "ours", "stock_shrunken", "stock"):
            ms, tokens[name] = _timed(contenders[name])
            runs_ms[name].append(ms)

    median_ms = {name: statistics.median(runs) for name, runs in runs_ms.items()}
    speedup = {name: round(ms / median_ms["ours"], 2) for name, ms in median_ms.items()}
    if arguments.json:
        report = {
            "format_version": 1,
            "model": model.describe(),
            "method": method.method,
            "stock_precision": fastest,
            "stock_precision_trial_ms": trial_ms,
            "total_tokens": tokens,
            "first_token_ms": median_ms,
            "runs_ms": runs_ms,
            "speedup": {name: speedup[name] for name in ("stock", "stock_shrunken")},
        }
        print(json.dumps(report))
        return 0
    print(f"{model.describe()}; stock in {fastest}; a {width}×{height} frame")
    print(f"{'':18} {'tokens':>7} {'first token':>12} {'askgaze is':>14}")
    for name, title in _TITLES.items():
        ratio = "" if name == "ours" else f"{speedup[name]:.1f}× faster"
        print(f"{title:18} {tokens[name]:7} {median_ms[name]:9.0f} ms {ratio:>14}")
    return 0


def _timed(work: Callable[[], int]) -> tuple[float, int]:
    started = time.perf_counter()
    result = work()
    return round((time.perf_counter() - started) * 1000, 1), result
