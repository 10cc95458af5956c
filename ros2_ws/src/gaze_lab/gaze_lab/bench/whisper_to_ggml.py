"""Whisper's weights as the file that whisper.cpp takes.

It holds eleven sizes, the mel filters, the vocabulary, and then each tensor under OpenAI's name.
"""

import json
import re
from pathlib import Path
from typing import BinaryIO

import numpy as np

from gaze_core.files.cache import cached_folder
from gaze_core.inference.hub import revision

_MAGIC, _VERSION = 0x67676D6C, 2
_MOSTLY_Q8_0 = 2007
"""The quantization's version times 1000, plus the file's type."""
_RENAMED = {
    r"^model\.": "",
    r"\.layers\.": ".blocks.",
    r"self_attn": "attn",
    r"encoder_attn": "cross_attn",
    r"final_layer_norm": "mlp_ln",
    r"_layer_norm": "_ln",
    r"encoder\.layer_norm": "encoder.ln_post",
    r"layer_norm": "ln",
    r"q_proj": "query",
    r"k_proj": "key",
    r"v_proj": "value",
    r"out_proj": "out",
    r"fc1": "mlp.0",
    r"fc2": "mlp.2",
    r"embed_positions\.weight": "positional_embedding",
    r"embed_tokens": "token_embedding",
}


def openai_tensors(folder: Path) -> dict[str, np.ndarray]:
    from safetensors.numpy import load_file

    def renamed(name: str) -> str:
        for pattern, own in _RENAMED.items():
            name = re.sub(pattern, own, name)
        return name

    found = load_file(folder / "model.safetensors")
    return {renamed(name): values for name, values in found.items() if name.startswith("model.")}


def openai_sizes(folder: Path) -> dict[str, int]:
    config = json.loads((folder / "config.json").read_bytes())
    sizes = {"n_vocab": config["vocab_size"]}
    for part, half, side in (("audio", "encoder", "source"), ("text", "decoder", "target")):
        sizes[f"n_{part}_ctx"] = config[f"max_{side}_positions"]
        sizes[f"n_{part}_state"] = config["d_model"]
        sizes[f"n_{part}_head"] = config[f"{half}_attention_heads"]
        sizes[f"n_{part}_layer"] = config[f"{half}_layers"]
    return sizes | {"n_mels": config["num_mel_bins"]}


def ggml_whisper(folder: Path) -> Path:
    """With its matrices in Q8_0. It is made once."""

    def fill(into: Path) -> None:
        import gguf
        from transformers import WhisperFeatureExtractor
        from transformers.convert_slow_tokenizer import bytes_to_unicode

        filters = WhisperFeatureExtractor.from_pretrained(folder).mel_filters.T
        vocabulary = json.loads((folder / "vocab.json").read_bytes())
        byte_of = {letter: byte for byte, letter in bytes_to_unicode().items()}
        with (into / "whisper.bin").open("wb") as file:
            _integers(file, _MAGIC, *openai_sizes(folder).values(), _MOSTLY_Q8_0, *filters.shape)
            file.write(filters.astype("<f4").tobytes())
            _integers(file, len(vocabulary))
            for token in sorted(vocabulary, key=vocabulary.get):
                _integers(file, len(token))
                file.write(bytes(byte_of[letter] for letter in token))
            for name, values in openai_tensors(folder).items():
                kind = "F32" if "positional" in name else ("F32", "Q8_0", "F16")[values.ndim - 1]
                chosen = gguf.GGMLQuantizationType[kind]
                shape = (len(values), 1) if re.search(r"conv\d\.bias", name) else values.shape
                _integers(file, len(shape), len(name), chosen, *reversed(shape))
                file.write(name.encode() + gguf.quantize(values.astype("<f4"), chosen).tobytes())

    return cached_folder(f"ggml-whisper-{revision(folder)}-v{_VERSION}", fill) / "whisper.bin"


def _integers(file: BinaryIO, *numbers: int) -> None:
    file.write(np.array(numbers, "<i4").tobytes())
