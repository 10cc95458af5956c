"""Builds int8 ONNX graphs directly from a model's weights, with ONNX Runtime's fused operators.

Exporting by tracing would take longer, and would split attention into several slower operators.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaze_core.files.cache import cached_folder

_CONTRIB_DOMAIN = "com.microsoft"
_BLOCK_SIZE = 64


class OnnxGraphBuilder:
    """Appends nodes to a graph. Methods take and return tensor names.

    Weights are NumPy arrays or torch tensors. A matmul's has the shape (outputs, inputs), as in
    `torch.nn.Linear`.
    """

    def __init__(self) -> None:
        import onnx

        self._onnx: Any = onnx
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._inputs: dict[str, Any] = {}
        self._outputs: list[Any] = []

    def input(self, name: str, dtype: type = np.float32) -> str:
        """Declare an input of any shape. Declaring it again is harmless."""
        self._inputs[name] = self._value_info(name, dtype)
        return name

    def output(self, name: str, value: str) -> None:
        """Expose the float32 tensor `value` as the output `name`."""
        self._nodes.append(self._onnx.helper.make_node("Identity", [value], [name]))
        self._outputs.append(self._value_info(name, np.float32))

    def constant(self, values: Any) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(self._onnx.numpy_helper.from_array(_to_numpy(values), name))
        return name

    def op(self, operator: str, *inputs: str, **attributes: Any) -> str:
        """Append a standard operator that has one output."""
        return self._add_node(1, operator, *inputs, **attributes)[0]

    def contrib_op(self, operator: str, *inputs: str, **attributes: Any) -> str:
        """Append one of ONNX Runtime's own fused operators."""
        return self.op(operator, *inputs, domain=_CONTRIB_DOMAIN, **attributes)

    def split(self, value: str, parts: int) -> list[str]:
        """Split the last axis into equal parts."""
        return self._add_node(parts, "Split", value, axis=-1, num_outputs=parts)

    def layer_norm(self, value: str, norm: Any) -> str:
        """Apply a `torch.nn.LayerNorm`."""
        constants = map(self.constant, (norm.weight, norm.bias))
        return self.op("LayerNormalization", value, *constants, epsilon=norm.eps)

    def linear(self, value: str, linear: Any) -> str:
        """Apply a `torch.nn.Linear` that has a bias, in float32."""
        product = self.op("MatMul", value, self.constant(linear.weight.T))
        return self.op("Add", product, self.constant(linear.bias))

    def int8_linear(self, value: str, linear: Any) -> str:
        """Apply a `torch.nn.Linear` that has a bias, with `rowwise_int8_matmul`."""
        product = self.rowwise_int8_matmul(value, linear.weight)
        return self.op("Add", product, self.constant(linear.bias))

    def int8_mlp(self, value: str, first: Any, second: Any) -> str:
        """Apply two `torch.nn.Linear` layers, with GELU's tanh approximation between them."""
        value = self.rowwise_int8_matmul(value, first.weight)
        value = self.contrib_op("FastGelu", value, self.constant(first.bias))
        value = self.tokenwise_int8_matmul(value, second.weight)
        return self.op("Add", value, self.constant(second.bias))

    def rowwise_int8_matmul(self, value: str, weight: Any) -> str:
        """A matmul with one quantisation scale per row of weights, and one for the whole input.

        This is the fastest for many tokens. Weights use seven bits, since eight can overflow the
        16-bit accumulators of processors without VNNI.
        """
        levels, scales = _quantize(_to_numpy(weight), 63)
        packed = self.constant(levels.T.astype(np.int8))
        return self.contrib_op("DynamicQuantizeMatMul", value, packed, self.constant(scales[:, 0]))

    def tokenwise_int8_matmul(self, value: str, weight: Any) -> str:
        """As `rowwise_int8_matmul`, but with each token scaled to a peak of 1, and back.

        This stops a few outlier tokens from taking up the quantisation range of the others.
        """
        last_axis, epsilon = self.constant([-1]), self.constant(np.float32(1e-6))
        highest, lowest = (self.op(end, value, last_axis) for end in ("ReduceMax", "ReduceMin"))
        peak = self.op("Max", highest, self.op("Neg", lowest), epsilon)
        return self.op("Mul", self.rowwise_int8_matmul(self.op("Div", value, peak), weight), peak)

    def blockwise_int8_matmul(self, value: str, weight: Any) -> str:
        """A matmul whose weights and input have one quantisation scale per block of 64 values.

        A language model's outlier activations then cost precision only in their own blocks.
        """
        rows, columns = weight.shape
        padded = np.pad(_to_numpy(weight), ((0, 0), (0, -columns % _BLOCK_SIZE)))
        levels, scales = _quantize(padded.reshape(rows, -1, _BLOCK_SIZE), 127)
        inputs = self.constant((levels + 128).astype(np.uint8)), self.constant(scales[..., 0])
        shape = {"K": columns, "N": rows, "bits": 8, "block_size": _BLOCK_SIZE}
        return self.contrib_op("MatMulNBits", value, *inputs, accuracy_level=4, **shape)

    def causal_attention(self, layer: int, qkv: str, *rotary: str, **heads: int) -> str:
        """Causal self-attention over the KV cache of an `OnnxDecoder`.

        `qkv` holds the queries, keys and values, concatenated on the last axis. `rotary` is empty,
        or the cosine and sine tables of rotary embeddings. `heads` holds `num_heads` and
        `kv_num_heads`.
        """
        slots = 2 * layer, 2 * layer + 1
        past = [self.input(f"past{slot}") for slot in slots]
        inputs = qkv, "", "", *past, self.input("last", np.int32), self.input("length", np.int32)
        options = {"domain": _CONTRIB_DOMAIN, "do_rotary": int(bool(rotary)), **heads}
        attended, *present = self._add_node(3, "GroupQueryAttention", *inputs, *rotary, **options)
        for slot, part in zip(slots, present, strict=True):
            self.output(f"present{slot}", part)
        return attended

    def save(self, path: Path) -> None:
        """Write the graph to `path`, and its weights to a `.weights` file beside it."""
        helper, inputs = self._onnx.helper, list(self._inputs.values())
        graph = helper.make_graph(self._nodes, "g", inputs, self._outputs, self._constants)
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid(_CONTRIB_DOMAIN, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=9)
        self._onnx.save(model, path, save_as_external_data=True, location=f"{path.stem}.weights")

    def _add_node(
        self, output_count: int, operator: str, *inputs: str, **attributes: Any
    ) -> list[str]:
        names = [f"value{len(self._nodes)}.{index}" for index in range(output_count)]
        self._nodes.append(self._onnx.helper.make_node(operator, inputs, names, **attributes))
        return names

    def _value_info(self, name: str, dtype: type) -> Any:
        element = self._onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        return self._onnx.helper.make_tensor_value_info(name, element, None)


def cached_graph(name: str, build: Callable[[OnnxGraphBuilder], None]) -> Path:
    """The path of the cached graph `name`. `build` is called only if it is not yet cached."""

    def fill(folder: Path) -> None:
        build(graph := OnnxGraphBuilder())
        graph.save(folder / "graph.onnx")

    return cached_folder(name, fill) / "graph.onnx"


def _to_numpy(values: Any) -> NDArray[Any]:
    return np.asarray(values.detach().float() if hasattr(values, "detach") else values)


def _quantize(values: NDArray[np.float32], max_level: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Quantise symmetrically along the last axis. Return the integer levels and their scales."""
    scales = np.abs(values).max(-1, keepdims=True).clip(1e-12) / max_level
    return (values / scales).round(), scales
