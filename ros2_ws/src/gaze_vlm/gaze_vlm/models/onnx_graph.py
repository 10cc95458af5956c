"""ONNX Runtime graphs, written straight from torch's weights with the runtime's fused operators.

Tracing would take longer, and would spell attention out as several slower steps.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import torch
from onnx import helper, numpy_helper

from gaze_core.cache import cached

_RUNTIMES_OWN = "com.microsoft"
_BLOCK = 64


class OnnxGraph:
    """Each step returns the name of its result."""

    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._inputs: list[Any] = []
        self._outputs: list[Any] = []

    def input(self, name: str, kind: type = np.float32) -> str:
        self._inputs.append(_described(name, kind))
        return name

    def output(self, name: str, value: str) -> None:
        self._nodes.append(helper.make_node("Identity", [value], [name]))
        self._outputs.append(_described(name, np.float32))

    def constant(self, values: Any) -> str:
        if isinstance(values, torch.Tensor):
            values = values.detach().float().numpy()
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(values), name))
        return name

    def step(self, operator: str, *inputs: str, **attributes: Any) -> str:
        return self.steps(1, operator, *inputs, **attributes)[0]

    def steps(self, results: int, operator: str, *inputs: str, **attributes: Any) -> list[str]:
        names = [f"value{len(self._nodes)}.{number}" for number in range(results)]
        self._nodes.append(helper.make_node(operator, inputs, names, **attributes))
        return names

    def fused(self, operator: str, *inputs: str, results: int = 1, **attributes: Any) -> list[str]:
        return self.steps(results, operator, *inputs, domain=_RUNTIMES_OWN, **attributes)

    def times_by_row(self, value: str, weight: torch.Tensor) -> str:
        """A linear map with one scale for each row of weights, and one for its whole input.

        It is the quickest for many tokens. Weights have seven bits, since eight overflow the 16-bit
        sums of processors without VNNI.
        """
        levels, scales = _levels(weight.float(), 63)
        packed = self.constant(levels.T.to(torch.int8).contiguous().numpy())
        return self.fused("DynamicQuantizeMatMul", value, packed, self.constant(scales[:, 0]))[0]

    def times_by_block(self, value: str, weight: torch.Tensor) -> str:
        """A linear map in int8 whose weights and input have a scale for each block of values.

        A language model's few huge activations then spoil only their own blocks.
        """
        rows, columns = weight.shape
        padded = torch.nn.functional.pad(weight.float(), (0, -columns % _BLOCK))
        levels, scales = _levels(padded.view(rows, -1, _BLOCK), 127)
        packed = self.constant((levels + 128).to(torch.uint8).numpy())
        shape = {"K": columns, "N": rows, "bits": 8, "block_size": _BLOCK}
        inputs = value, packed, self.constant(scales[..., 0])
        return self.fused("MatMulNBits", *inputs, results=1, accuracy_level=4, **shape)[0]

    def save(self, path: Path) -> None:
        graph = helper.make_graph(self._nodes, "g", self._inputs, self._outputs, self._constants)
        sets = [helper.make_opsetid("", 20), helper.make_opsetid(_RUNTIMES_OWN, 1)]
        model = helper.make_model(graph, opset_imports=sets, ir_version=9)
        onnx.save(model, path, save_as_external_data=True, location=f"{path.stem}.weights")


def cached_session(
    name: str, write: Callable[[OnnxGraph], None], threads: int, spins: bool = True
) -> Any:
    """The graph that `write` describes, which is written only the first time.

    Threads that spin between its steps suit many tiny steps. Otherwise they hold up other nodes.
    """

    @torch.no_grad()
    def fill(folder: Path) -> None:
        write(graph := OnnxGraph())
        graph.save(folder / "graph.onnx")

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Threads that spin after a run would take the cores from whatever runs next.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.add_session_config_entry("session.intra_op.allow_spinning", str(int(spins)))
    # In smaller shares, so that a thread does not wait for one that another node has pushed aside.
    options.add_session_config_entry("session.dynamic_block_base", "4")
    path = cached(name, fill) / "graph.onnx"
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])


def _levels(values: torch.Tensor, most: int) -> tuple[torch.Tensor, torch.Tensor]:
    scales = values.abs().amax(-1, keepdim=True).clamp(min=1e-12) / most
    return (values / scales).round().detach(), scales


def _described(name: str, kind: type) -> Any:
    return helper.make_tensor_value_info(
        name, helper.np_dtype_to_tensor_dtype(np.dtype(kind)), None
    )
