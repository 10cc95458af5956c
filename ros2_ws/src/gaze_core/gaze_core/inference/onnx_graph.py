"""ONNX Runtime graphs, written straight from a model's weights with the runtime's fused operators.

Tracing would take longer, and would spell attention out as several slower steps.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaze_core.files.cache import cached_folder

_RUNTIMES_OWN = "com.microsoft"
_BLOCK = 64


class OnnxGraphBuilder:
    """Each step returns the name of its result. Weights are NumPy's or torch's."""

    def __init__(self) -> None:
        import onnx

        self._onnx: Any = onnx
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._inputs: dict[str, Any] = {}
        self._outputs: list[Any] = []

    def input(self, name: str, kind: type = np.float32) -> str:
        self._inputs[name] = self._described(name, kind)
        return name

    def output(self, name: str, value: str) -> None:
        self._nodes.append(self._onnx.helper.make_node("Identity", [value], [name]))
        self._outputs.append(self._described(name, np.float32))

    def constant(self, values: Any) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(self._onnx.numpy_helper.from_array(_array(values), name))
        return name

    def step(self, operator: str, *inputs: str, **attributes: Any) -> str:
        return self._steps(1, operator, *inputs, **attributes)[0]

    def contrib_op(self, operator: str, *inputs: str, **attributes: Any) -> str:
        return self.step(operator, *inputs, domain=_RUNTIMES_OWN, **attributes)

    def split(self, value: str, parts: int) -> list[str]:
        return self._steps(parts, "Split", value, axis=-1, num_outputs=parts)

    def rowwise_int8_matmul(self, value: str, weight: Any) -> str:
        """A linear map with one scale for each row of weights, and one for its whole input.

        It is the quickest for many tokens. Weights have seven bits, since eight overflow the 16-bit
        sums of processors without VNNI.
        """
        levels, scales = _levels(_array(weight), 63)
        packed = self.constant(levels.T.astype(np.int8))
        return self.contrib_op("DynamicQuantizeMatMul", value, packed, self.constant(scales[:, 0]))

    def tokenwise_int8_matmul(self, value: str, weight: Any) -> str:
        """As by row, for tokens of which a few are far larger, and would leave the rest few levels.

        Each is scaled to a peak of 1, and back.
        """
        last_axis, least = self.constant([-1]), self.constant(np.float32(1e-6))
        highest, lowest = (self.step(end, value, last_axis) for end in ("ReduceMax", "ReduceMin"))
        peak = self.step("Max", highest, self.step("Neg", lowest), least)
        return self.step(
            "Mul", self.rowwise_int8_matmul(self.step("Div", value, peak), weight), peak
        )

    def blockwise_int8_matmul(self, value: str, weight: Any) -> str:
        """A linear map in int8 whose weights and input have a scale for each block of values.

        A language model's few huge activations then spoil only their own blocks.
        """
        rows, columns = weight.shape
        padded = np.pad(_array(weight), ((0, 0), (0, -columns % _BLOCK)))
        levels, scales = _levels(padded.reshape(rows, -1, _BLOCK), 127)
        inputs = self.constant((levels + 128).astype(np.uint8)), self.constant(scales[..., 0])
        shape = {"K": columns, "N": rows, "bits": 8, "block_size": _BLOCK}
        return self.contrib_op("MatMulNBits", value, *inputs, accuracy_level=4, **shape)

    def causal_attention(self, layer: int, value: str, *turns: str, **heads: int) -> str:
        """Causal attention for a `Stepper`. `value` is the queries, keys and values side by side.

        `turns` are the cosines and sines of rotary positions, if there are any.
        """
        slots = 2 * layer, 2 * layer + 1
        past = [self.input(f"past{slot}") for slot in slots]
        inputs = value, "", "", *past, self.input("last", np.int32), self.input("length", np.int32)
        options = {"domain": _RUNTIMES_OWN, "do_rotary": int(bool(turns)), **heads}
        found, *kept = self._steps(3, "GroupQueryAttention", *inputs, *turns, **options)
        for slot, part in zip(slots, kept, strict=True):
            self.output(f"present{slot}", part)
        return found

    def save(self, path: Path) -> None:
        helper, inputs = self._onnx.helper, list(self._inputs.values())
        graph = helper.make_graph(self._nodes, "g", inputs, self._outputs, self._constants)
        sets = [helper.make_opsetid("", 20), helper.make_opsetid(_RUNTIMES_OWN, 1)]
        model = helper.make_model(graph, opset_imports=sets, ir_version=9)
        self._onnx.save(model, path, save_as_external_data=True, location=f"{path.stem}.weights")

    def _steps(self, results: int, operator: str, *inputs: str, **attributes: Any) -> list[str]:
        names = [f"value{len(self._nodes)}.{number}" for number in range(results)]
        self._nodes.append(self._onnx.helper.make_node(operator, inputs, names, **attributes))
        return names

    def _described(self, name: str, kind: type) -> Any:
        element = self._onnx.helper.np_dtype_to_tensor_dtype(np.dtype(kind))
        return self._onnx.helper.make_tensor_value_info(name, element, None)


def cached_graph(name: str, write: Callable[[OnnxGraphBuilder], None]) -> Path:
    """The file of the graph that `write` describes, which is written only the first time."""

    def fill(folder: Path) -> None:
        write(graph := OnnxGraphBuilder())
        graph.save(folder / "graph.onnx")

    return cached_folder(name, fill) / "graph.onnx"


def _array(values: Any) -> NDArray[Any]:
    return np.asarray(values.detach().float() if hasattr(values, "detach") else values)


def _levels(values: NDArray[np.float32], most: int) -> tuple[NDArray[Any], NDArray[Any]]:
    scales = np.abs(values).max(-1, keepdims=True).clip(1e-12) / most
    return (values / scales).round(), scales
