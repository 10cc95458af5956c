"""Running ONNX Runtime graphs on cores that other nodes also need."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime


def create_session(graph: Path, threads: int, allow_spinning: bool = False) -> Any:
    """Threads that spin between a graph's steps suit many tiny steps, but hold up other nodes."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", str(int(allow_spinning)))
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # In smaller shares, so that a thread does not wait for one that another node has pushed aside.
    options.add_session_config_entry("session.dynamic_block_base", "4")
    _share_one_arena()
    options.add_session_config_entry("session.use_env_allocators", "1")
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


@cache
def _share_one_arena() -> None:
    """Else each graph would keep working memory of its own."""
    kind = onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR
    memory = onnxruntime.OrtMemoryInfo("Cpu", kind, 0, onnxruntime.OrtMemType.DEFAULT)
    onnxruntime.create_and_register_allocator(memory, onnxruntime.OrtArenaCfg({}))


class OnnxDecoder:
    """A graph that attends to the past, with a cache that is never moved or copied."""

    def __init__(self, graph: Path, threads: int, shape: tuple[int, int, int, int]) -> None:
        """`shape` is layers, heads of keys, tokens, and a head's width."""
        self._session = create_session(graph, threads, allow_spinning=True)
        self._cache = np.zeros((2 * shape[0], 1, *shape[1:]), np.float32)
        self._bound = self._session.io_binding()

    def run(self, length: int, given: dict[str, Any], wanted: Sequence[str]) -> list[Any]:
        """`length` is how many tokens the cache holds afterwards."""
        bound = self._bound
        lengths = {"last": np.array([length - 1], np.int32), "length": np.array(length, np.int32)}
        for name, values in (given | lengths).items():
            bound.bind_cpu_input(name, values)
        bound.clear_binding_outputs()
        for name in wanted:
            bound.bind_output(name)
        for number, part in enumerate(self._cache):
            in_place = "cpu", 0, part.dtype, part.shape, part.ctypes.data
            bound.bind_input(f"past{number}", *in_place)
            bound.bind_output(f"present{number}", *in_place)
        self._session.run_with_iobinding(bound)
        return [each.numpy() for each in bound.get_outputs()[: len(wanted)]]
