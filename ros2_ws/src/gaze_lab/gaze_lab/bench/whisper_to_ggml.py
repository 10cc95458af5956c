"""Converts Whisper's weights from the transformers format to whisper.cpp's ggml file.

The file holds a header of eleven integers, the mel filters, the vocabulary, and then every tensor
under its name in OpenAI's implementation.
"""

import json
import re
from pathlib import Path
from typing import BinaryIO

import numpy as np

from gaze_core.files.cache import cached_folder
from gaze_core.inference.hub import revision

_MAGIC, _CACHE_VERSION = 0x67676D6C, 2
_MOSTLY_Q8_0 = 2007
"""The header's `ftype`: the quantization version times 1000, plus the type's number."""
_TENSOR_RENAMES = {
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
    """Load the weights under the names that OpenAI's implementation uses."""
    from safetensors.numpy import load_file

    def openai_name(name: str) -> str:
        for pattern, replacement in _TENSOR_RENAMES.items():
            name = re.sub(pattern, replacement, name)
        return name

    tensors = load_file(folder / "model.safetensors")
    return {
        openai_name(name): values for name, values in tensors.items() if name.startswith("model.")
    }


def openai_dimensions(folder: Path) -> dict[str, int]:
    """The fields of OpenAI's `ModelDimensions`, in the order of the ggml header."""
    config = json.loads((folder / "config.json").read_bytes())
    dimensions = {"n_vocab": config["vocab_size"]}
    for modality, module, side in (("audio", "encoder", "source"), ("text", "decoder", "target")):
        dimensions[f"n_{modality}_ctx"] = config[f"max_{side}_positions"]
        dimensions[f"n_{modality}_state"] = config["d_model"]
        dimensions[f"n_{modality}_head"] = config[f"{module}_attention_heads"]
        dimensions[f"n_{modality}_layer"] = config[f"{module}_layers"]
    return dimensions | {"n_mels": config["num_mel_bins"]}


def convert_whisper(folder: Path) -> Path:
    """Return the ggml file, with its matrices in Q8_0. The file is cached."""

    def convert(target: Path) -> None:
        import gguf
        from transformers import WhisperFeatureExtractor
        from transformers.convert_slow_tokenizer import bytes_to_unicode

        filters = WhisperFeatureExtractor.from_pretrained(folder).mel_filters.T
        vocabulary = json.loads((folder / "vocab.json").read_bytes())
        byte_of = {character: byte for byte, character in bytes_to_unicode().items()}
        with (target / "whisper.bin").open("wb") as file:
            _write_int32(
                file, _MAGIC, *openai_dimensions(folder).values(), _MOSTLY_Q8_0, *filters.shape
            )
            file.write(filters.astype("<f4").tobytes())
            _write_int32(file, len(vocabulary))
            for token in sorted(vocabulary, key=vocabulary.get):
                _write_int32(file, len(token))
                file.write(bytes(byte_of[character] for character in token))
            for name, values in openai_tensors(folder).items():
                type_name = (
                    "F32" if "positional" in name else ("F32", "Q8_0", "F16")[values.ndim - 1]
                )
                dtype = gguf.GGMLQuantizationType[type_name]
                shape = (len(values), 1) if re.search(r"conv\d\.bias", name) else values.shape
                _write_int32(file, len(shape), len(name), dtype, *reversed(shape))
                file.write(name.encode() + gguf.quantize(values.astype("<f4"), dtype).tobytes())

    return (
        cached_folder(f"ggml-whisper-{revision(folder)}-v{_CACHE_VERSION}", convert) / "whisper.bin"
    )


def _write_int32(file: BinaryIO, *numbers: int) -> None:
    file.write(np.array(numbers, "<i4").tobytes())
