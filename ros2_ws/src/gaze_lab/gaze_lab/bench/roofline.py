"""The least time that a model could take here: its FLOPs and bytes over this machine's best."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import torch

from gaze_lab.evaluation.flops import FlopCounter
from gaze_vlm.methods import ModelInput
from gaze_vlm.views import view_size

_TRIES = 12
_STREAMED_BYTES = 2**30


def floor_of_a_question(model: Any) -> dict[str, float]:
    """For "what is this?" and one view of the least size."""
    preset = model.preset
    width, height = view_size(1, 1, preset)
    given = ModelInput("", (), (), preset.naming_prompt or preset.prompt, preset.naming_reply_start)
    ids = model.chat.prompt_ids(given, [width * height // preset.token_px**2])
    return roofline_bounds(model, [(height, width)], len(ids))


def roofline_bounds(
    model: Any, view_shapes: Sequence[Sequence[int]], tokens: int
) -> dict[str, float]:
    """To the first token, and for each later one. They are in the precision that the model runs."""
    network = model.network
    int8 = model.engines.decoder == "int8"
    flops = FlopCounter(network.config).to_first_token(view_shapes, tokens)
    decoder = network.get_decoder()
    weights = sum(each.numel() for each in (*decoder.layers.parameters(), network.lm_head.weight))
    weight_bytes = weights * (1 if int8 else network.dtype.itemsize)
    flops_a_second = _matrix_speed(network, model.engines.encoder == "int8")
    # Read once, from a block far larger than any cache.
    block = torch.ones(_STREAMED_BYTES // 4, device=network.device)
    bytes_a_second = _STREAMED_BYTES / _least_s(block.sum)
    found = {
        "gflops": flops / 1e9,
        "gflops_a_second": flops_a_second / 1e9,
        "first_token_ms": 1000 * flops / flops_a_second,
        "weights_mb": weight_bytes / 1e6,
        "gb_a_second": bytes_a_second / 1e9,
        "token_ms": 1000 * weight_bytes / bytes_a_second,
    }
    return {name: round(value, 2) for name, value in found.items()}


def _matrix_speed(network: Any, int8: bool) -> float:
    side = 8192 if network.device.type == "cuda" else 1536
    matrix = torch.randn(side, side, device=network.device).to(network.dtype)
    if not int8:
        return 2 * side**3 / _least_s(lambda: matrix @ matrix)

    from gaze_core.inference.onnx_graph import OnnxGraphBuilder, cached_graph
    from gaze_core.inference.onnx_runtime import create_session

    def write(graph: OnnxGraphBuilder) -> None:
        graph.output("product", graph.rowwise_int8_matmul(graph.input("matrix"), matrix))

    product = create_session(
        cached_graph(f"matrix-{side}", write), torch.get_num_threads(), allow_spinning=True
    )
    given = {"matrix": matrix[None].float().numpy()}
    return 2 * side**3 / _least_s(lambda: product.run(None, given)[0][0])


def _least_s(work: Callable[[], Any]) -> float:
    seconds = []
    for _ in range(_TRIES):
        started = time.perf_counter()
        float(work().ravel()[0])  # Waits for a GPU to finish.
        seconds.append(time.perf_counter() - started)
    return min(seconds)
