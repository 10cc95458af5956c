"""Whisper's encoder and decoder as int8 ONNX Runtime graphs, for sound of any length to 30 s."""

import json
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from gaze_core.errors import InputError, one_line
from gaze_core.inference.hub import model_folder, revision
from gaze_core.inference.onnx_graph import OnnxGraphBuilder, cached_graph
from speech.settings import RATE_HZ

FFT_SAMPLES = 400
_RECIPE_VERSION = 1

Times = Callable[[str, Any], str]


class WhisperFiles:
    """A model for transformers, which is downloaded and converted if need be."""

    def __init__(self, name: str) -> None:
        self.folder = folder = model_folder(name)
        try:
            self.config, self.generation = (
                json.loads((folder / f"{file}.json").read_bytes())
                for file in ("config", "generation_config")
            )
            if self.config["model_type"] != "whisper":
                raise ValueError(f"it is a {self.config['model_type']}")
            made = f"{revision(folder)}-v{_RECIPE_VERSION}"
            self.encoder = cached_graph(f"whisper-encoder-{made}", self._write_encoder)
            self.decoder = cached_graph(f"whisper-decoder-{made}", self._write_decoder)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"'{name}' is not a Whisper model for transformers: {one_line(error)}"
            ) from None
        vars(self).pop("_weights", None)

    @cached_property
    def _weights(self) -> dict[str, Any]:
        from safetensors.numpy import load_file

        return {
            name.removeprefix("model."): values.astype(np.float32, copy=False)
            for path in self.folder.glob("*.safetensors")
            for name, values in load_file(path).items()
        }

    def _write_encoder(self, graph: OnnxGraphBuilder) -> None:
        """From a power spectrum to the keys and values for each layer of the decoder."""
        from transformers.audio_utils import mel_filter_bank

        sizes = FFT_SAMPLES // 2 + 1, self.config["num_mel_bins"], 0, RATE_HZ / 2, RATE_HZ
        filters = graph.constant(mel_filter_bank(*sizes, "slaney", "slaney").T.astype(np.float32))
        layers = _Layers(graph, self._weights, graph.tokenwise_int8_matmul)
        hidden = _levelled(graph, graph.step("MatMul", filters, graph.input("power")))
        for stride in (1, 2):
            weights = layers.constants(f"encoder.conv{stride}")
            hidden = graph.step("Conv", hidden, *weights, pads=[1, 1], strides=[stride])
            hidden = graph.step("Gelu", hidden)
        hidden = layers.placed(graph.step("Transpose", hidden, perm=[0, 2, 1]), "encoder")
        for number in range(self.config["encoder_layers"]):
            layer = f"encoder.layers.{number}"
            parts = graph.split(layers.queries_keys_and_values(hidden, layer), 3)
            heads = self.config["encoder_attention_heads"]
            found = graph.contrib_op("MultiHeadAttention", *parts, num_heads=heads)
            hidden = graph.step("Add", hidden, layers.linear(found, f"{layer}.self_attn.out_proj"))
            hidden = layers.fed_forward(hidden, layer)
        hidden = layers.normed(hidden, "encoder.layer_norm")
        for number in range(self.config["decoder_layers"]):
            for name, order in (("keys", [1, 2, 0]), ("values", [1, 0, 2])):
                part = layers.linear(hidden, f"decoder.layers.{number}.encoder_attn.{name[0]}_proj")
                graph.output(f"{name}{number}", self._by_head(graph, part, order))

    def _write_decoder(self, graph: OnnxGraphBuilder) -> None:
        """From tokens to the last one's logits, and where in the sound each head then listened."""
        layers = _Layers(graph, self._weights, graph.blockwise_int8_matmul)
        table, heads = self._weights["decoder.embed_tokens.weight"], self.heads
        words = graph.constant(table.astype(np.float16)), graph.input("tokens", np.int64)
        hidden = layers.placed(graph.step("Cast", graph.step("Gather", *words), to=1), "decoder")
        scale, last = graph.constant(np.float32(self.head_width**-0.5)), graph.constant([-1])
        listened = []
        for number in range(self.config["decoder_layers"]):
            layer = f"decoder.layers.{number}"
            parts = layers.queries_keys_and_values(hidden, layer)
            found = graph.causal_attention(number, parts, num_heads=heads, kv_num_heads=heads)
            hidden = graph.step("Add", hidden, layers.linear(found, f"{layer}.self_attn.out_proj"))

            value = layers.normed(hidden, f"{layer}.encoder_attn_layer_norm")
            value = graph.step("Mul", layers.linear(value, f"{layer}.encoder_attn.q_proj"), scale)
            queries = self._by_head(graph, value, [1, 0, 2])
            shares = graph.step(
                "Softmax", graph.step("MatMul", queries, graph.input(f"keys{number}"))
            )
            listened.append(graph.step("Gather", shares, last, axis=1))
            found = graph.step("MatMul", shares, graph.input(f"values{number}"))
            found = graph.step("Transpose", found, perm=[1, 0, 2])
            found = graph.step("Reshape", found, graph.constant([1, -1, table.shape[1]]))
            found = layers.linear(found, f"{layer}.encoder_attn.out_proj")
            hidden = layers.fed_forward(graph.step("Add", hidden, found), layer)
        hidden = layers.normed(graph.step("Gather", hidden, last, axis=1), "decoder.layer_norm")
        graph.output("logits", graph.blockwise_int8_matmul(hidden, table))
        graph.output("listened", graph.step("Concat", *listened, axis=0))

    @property
    def heads(self) -> int:
        return int(self.config["decoder_attention_heads"])

    @property
    def head_width(self) -> int:
        return int(self.config["d_model"]) // self.heads

    def _by_head(self, graph: OnnxGraphBuilder, value: str, order: list[int]) -> str:
        shape = graph.constant([-1, self.heads, self.head_width])
        return graph.step("Transpose", graph.step("Reshape", value, shape), perm=order)


def _levelled(graph: OnnxGraphBuilder, mel: str) -> str:
    """Whisper's input: the top 80 dB, scaled to about -1 to 1."""

    def by(operator: str, value: str, number: float) -> str:
        return graph.step(operator, value, graph.constant(np.float32(number)))

    bels = by("Div", graph.step("Log", by("Max", mel, 1e-10)), np.log(10))
    bels = graph.step("Max", bels, by("Sub", graph.step("ReduceMax", bels), 8))
    return by("Div", by("Add", bels, 4), 4)


class _Layers:
    """The steps that both halves have, by the names of their weights."""

    def __init__(self, graph: OnnxGraphBuilder, weights: dict[str, Any], times: Times) -> None:
        self._graph, self._weights, self._times = graph, weights, times

    def constants(self, name: str) -> list[str]:
        return [self._graph.constant(self._weights[f"{name}.{e}"]) for e in ("weight", "bias")]

    def placed(self, value: str, half: str) -> str:
        graph = self._graph
        table = graph.constant(self._weights[f"{half}.embed_positions.weight"])
        return graph.step(
            "Add", value, graph.step("Gather", table, graph.input("places", np.int64))
        )

    def normed(self, value: str, name: str) -> str:
        return self._graph.step("LayerNormalization", value, *self.constants(name))

    def linear(self, value: str, *names: str) -> str:
        weights = [self._weights[f"{name}.weight"] for name in names]
        biases = [
            self._weights.get(f"{n}.bias", 0 * w[:, 0]) for n, w in zip(names, weights, strict=True)
        ]
        product = self._times(value, np.concatenate(weights))
        return self._graph.step("Add", product, self._graph.constant(np.concatenate(biases)))

    def queries_keys_and_values(self, hidden: str, layer: str) -> str:
        value = self.normed(hidden, f"{layer}.self_attn_layer_norm")
        return self.linear(value, *(f"{layer}.self_attn.{part}_proj" for part in "qkv"))

    def fed_forward(self, hidden: str, layer: str) -> str:
        value = self.linear(self.normed(hidden, f"{layer}.final_layer_norm"), f"{layer}.fc1")
        value = self.linear(self._graph.step("Gelu", value), f"{layer}.fc2")
        return self._graph.step("Add", hidden, value)
