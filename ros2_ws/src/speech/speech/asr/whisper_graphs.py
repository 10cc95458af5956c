"""Converts Whisper's encoder and decoder to int8 ONNX graphs that accept any length up to 30 s."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from gaze_core.inference.hub import revision
from gaze_core.inference.onnx_graph import OnnxGraphBuilder, cached_graph
from speech.asr.whisper_checkpoint import WhisperCheckpoint
from speech.settings import RATE_HZ

FFT_SAMPLES = 400
POSITION_IDS, CROSS_ATTENTION = "places", "listened"
"""Tensor names. Cached graphs contain them, so changing one needs a new `_RECIPE_VERSION`."""
_RECIPE_VERSION = 1

MatMul = Callable[[str, Any], str]


class WhisperGraphs(WhisperCheckpoint):
    """A checkpoint with its graphs, converted on first use. `encoder` and `decoder` are paths."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        with self.reading():
            cache_key = f"{revision(self.folder)}-v{_RECIPE_VERSION}"
            self.encoder = cached_graph(f"whisper-encoder-{cache_key}", self._build_encoder)
            self.decoder = cached_graph(f"whisper-decoder-{cache_key}", self._build_decoder)
        vars(self).pop("_weights", None)

    @cached_property
    def _weights(self) -> dict[str, Any]:
        return self.tensors()

    def _build_encoder(self, graph: OnnxGraphBuilder) -> None:
        """From a power spectrogram (1, 201, frames) to each decoder layer's keys and values."""
        from transformers.audio_utils import mel_filter_bank

        sizes = FFT_SAMPLES // 2 + 1, self.config["num_mel_bins"], 0, RATE_HZ / 2, RATE_HZ
        filters = graph.constant(mel_filter_bank(*sizes, "slaney", "slaney").T.astype(np.float32))
        layers = _LayerBuilder(graph, self._weights, graph.tokenwise_int8_matmul)
        hidden = _log_mel(graph, graph.op("MatMul", filters, graph.input("power")))
        for stride in (1, 2):
            weights = layers.weight_and_bias(f"encoder.conv{stride}")
            hidden = graph.op("Conv", hidden, *weights, pads=[1, 1], strides=[stride])
            hidden = graph.op("Gelu", hidden)
        hidden = layers.add_positions(graph.op("Transpose", hidden, perm=[0, 2, 1]), "encoder")
        for index in range(self.config["encoder_layers"]):
            layer = f"encoder.layers.{index}"
            parts = graph.split(layers.qkv_projection(hidden, layer), 3)
            heads = self.config["encoder_attention_heads"]
            attended = graph.contrib_op("MultiHeadAttention", *parts, num_heads=heads)
            hidden = graph.op("Add", hidden, layers.linear(attended, f"{layer}.self_attn.out_proj"))
            hidden = layers.feed_forward(hidden, layer)
        hidden = layers.layer_norm(hidden, "encoder.layer_norm")
        for index in range(self.config["decoder_layers"]):
            for name, permutation in (("keys", [1, 2, 0]), ("values", [1, 0, 2])):
                part = layers.linear(hidden, f"decoder.layers.{index}.encoder_attn.{name[0]}_proj")
                graph.output(f"{name}{index}", self._split_heads(graph, part, permutation))

    def _build_decoder(self, graph: OnnxGraphBuilder) -> None:
        """From tokens (1, n) to the last token's logits and its cross-attention in every head."""
        layers = _LayerBuilder(graph, self._weights, graph.blockwise_int8_matmul)
        embeddings, heads = self._weights["decoder.embed_tokens.weight"], self.heads
        lookup = graph.constant(embeddings.astype(np.float16)), graph.input("tokens", np.int64)
        hidden = layers.add_positions(
            graph.op("Cast", graph.op("Gather", *lookup), to=1), "decoder"
        )
        scale, last = graph.constant(np.float32(self.head_dim**-0.5)), graph.constant([-1])
        cross_attention = []
        for index in range(self.config["decoder_layers"]):
            layer = f"decoder.layers.{index}"
            parts = layers.qkv_projection(hidden, layer)
            attended = graph.causal_attention(index, parts, num_heads=heads, kv_num_heads=heads)
            hidden = graph.op("Add", hidden, layers.linear(attended, f"{layer}.self_attn.out_proj"))

            value = layers.layer_norm(hidden, f"{layer}.encoder_attn_layer_norm")
            value = graph.op("Mul", layers.linear(value, f"{layer}.encoder_attn.q_proj"), scale)
            queries = self._split_heads(graph, value, [1, 0, 2])
            attention_weights = graph.op(
                "Softmax", graph.op("MatMul", queries, graph.input(f"keys{index}"))
            )
            cross_attention.append(graph.op("Gather", attention_weights, last, axis=1))
            attended = graph.op("MatMul", attention_weights, graph.input(f"values{index}"))
            attended = graph.op("Transpose", attended, perm=[1, 0, 2])
            attended = graph.op("Reshape", attended, graph.constant([1, -1, embeddings.shape[1]]))
            attended = layers.linear(attended, f"{layer}.encoder_attn.out_proj")
            hidden = layers.feed_forward(graph.op("Add", hidden, attended), layer)
        hidden = layers.layer_norm(graph.op("Gather", hidden, last, axis=1), "decoder.layer_norm")
        graph.output("logits", graph.blockwise_int8_matmul(hidden, embeddings))
        graph.output(CROSS_ATTENTION, graph.op("Concat", *cross_attention, axis=0))

    @property
    def heads(self) -> int:
        return int(self.config["decoder_attention_heads"])

    @property
    def head_dim(self) -> int:
        return int(self.config["d_model"]) // self.heads

    def _split_heads(self, graph: OnnxGraphBuilder, value: str, permutation: list[int]) -> str:
        shape = graph.constant([-1, self.heads, self.head_dim])
        return graph.op("Transpose", graph.op("Reshape", value, shape), perm=permutation)


def _log_mel(graph: OnnxGraphBuilder, mel: str) -> str:
    """Whisper's log-mel input: the top 80 dB, scaled to about -1 to 1."""

    def scalar_op(operator: str, value: str, scalar: float) -> str:
        return graph.op(operator, value, graph.constant(np.float32(scalar)))

    log_mel = scalar_op("Div", graph.op("Log", scalar_op("Max", mel, 1e-10)), np.log(10))
    log_mel = graph.op("Max", log_mel, scalar_op("Sub", graph.op("ReduceMax", log_mel), 8))
    return scalar_op("Div", scalar_op("Add", log_mel, 4), 4)


class _LayerBuilder:
    """Builds the layers that the encoder and decoder share, from their weights' names."""

    def __init__(self, graph: OnnxGraphBuilder, weights: dict[str, Any], matmul: MatMul) -> None:
        self._graph, self._weights, self._matmul = graph, weights, matmul

    def weight_and_bias(self, name: str) -> list[str]:
        return [
            self._graph.constant(self._weights[f"{name}.{kind}"]) for kind in ("weight", "bias")
        ]

    def add_positions(self, value: str, module: str) -> str:
        graph = self._graph
        embeddings = graph.constant(self._weights[f"{module}.embed_positions.weight"])
        return graph.op(
            "Add", value, graph.op("Gather", embeddings, graph.input(POSITION_IDS, np.int64))
        )

    def layer_norm(self, value: str, name: str) -> str:
        return self._graph.op("LayerNormalization", value, *self.weight_and_bias(name))

    def linear(self, value: str, *names: str) -> str:
        weights = [self._weights[f"{name}.weight"] for name in names]
        biases = [
            self._weights.get(f"{n}.bias", 0 * w[:, 0]) for n, w in zip(names, weights, strict=True)
        ]
        product = self._matmul(value, np.concatenate(weights))
        return self._graph.op("Add", product, self._graph.constant(np.concatenate(biases)))

    def qkv_projection(self, hidden: str, layer: str) -> str:
        value = self.layer_norm(hidden, f"{layer}.self_attn_layer_norm")
        return self.linear(value, *(f"{layer}.self_attn.{part}_proj" for part in "qkv"))

    def feed_forward(self, hidden: str, layer: str) -> str:
        value = self.linear(self.layer_norm(hidden, f"{layer}.final_layer_norm"), f"{layer}.fc1")
        value = self.linear(self._graph.op("Gelu", value), f"{layer}.fc2")
        return self._graph.op("Add", hidden, value)
