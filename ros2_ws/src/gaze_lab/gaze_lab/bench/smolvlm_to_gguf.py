"""SmolVLM's weights as the two GGUF files that llama.cpp takes."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from gaze_core.files.cache import cached_folder
from gaze_core.inference.hub import revision

_VERSION = 1
_KINDS = {"q8_0": "Q8_0", "f16": "F16", "f32": "F32"}


def gguf_files(folder: Path, language: str = "q8_0", vision: str = "q8_0") -> tuple[Path, Path]:
    """The language model and the vision encoder, each in the named type. They are made once."""

    def fill(into: Path) -> None:
        import torch
        from safetensors.torch import load_file

        config = json.loads((folder / "config.json").read_bytes())
        tensors = {
            name: values.to(torch.float32).numpy()
            for path in folder.glob("*.safetensors")
            for name, values in load_file(path).items()
        }
        _write_language(into / "language.gguf", folder, config["text_config"], tensors, language)
        _write_vision(into / "vision.gguf", config, tensors, vision)

    made = cached_folder(f"gguf-{revision(folder)}-{language}-{vision}-v{_VERSION}", fill)
    return made / "language.gguf", made / "vision.gguf"


def _write_language(path: Path, folder: Path, config: Any, tensors: Any, kind: str) -> None:
    import gguf

    writer, layers = gguf.GGUFWriter(path, "llama"), config["num_hidden_layers"]
    heads = {"attn_q": config["num_attention_heads"], "attn_k": config["num_key_value_heads"]}
    writer.add_block_count(layers)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["attn_q"])
    writer.add_head_count_kv(heads["attn_k"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    _add_tokenizer(writer, folder)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
    for name, values in tensors.items():
        if name.startswith(("model.text_model.", "lm_head.")):
            own = names.get_name(name.replace("text_model.", ""), (".weight",)) or name
            # llama.cpp turns neighbouring pairs, where transformers turns a head's two halves.
            if count := heads.get(own.split(".")[-2]):
                halves = values.reshape(count, 2, -1, values.shape[1])
                values = halves.swapaxes(1, 2).reshape(values.shape)
            _add(writer, own, values, kind)
    _close(writer)


def _add_tokenizer(writer: Any, folder: Path) -> None:
    import gguf

    described = json.loads((folder / "tokenizer.json").read_bytes())
    control = {each["content"]: each["id"] for each in described["added_tokens"]}
    ids = described["model"]["vocab"] | control
    tokens, kinds = sorted(ids, key=ids.get), gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.CONTROL if each in control else kinds.NORMAL for each in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)
    writer.add_eot_token_id(ids["<end_of_utterance>"])


def _write_vision(path: Path, config: Any, tensors: Any, kind: str) -> None:
    import gguf
    import transformers

    vision = transformers.Idefics3VisionConfig(**config["vision_config"])
    writer = gguf.GGUFWriter(path, "clip")
    writer.add_clip_has_vision_encoder(True)
    writer.add_clip_projector_type("idefics3")
    writer.add_vision_projector_scale_factor(config["scale_factor"])
    writer.add_vision_projection_dim(config["text_config"]["hidden_size"])
    writer.add_vision_image_size(vision.image_size)
    writer.add_vision_patch_size(vision.patch_size)
    writer.add_vision_embedding_length(vision.hidden_size)
    writer.add_vision_feed_forward_length(vision.intermediate_size)
    writer.add_vision_block_count(vision.num_hidden_layers)
    writer.add_vision_head_count(vision.num_attention_heads)
    writer.add_vision_attention_layernorm_eps(vision.layer_norm_eps)
    writer.add_vision_use_gelu(True)
    writer.add_vision_image_mean([0.5] * 3)
    writer.add_vision_image_std([0.5] * 3)
    # With no size to split a picture at, it encodes the one tile alone.
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.MMPROJ, vision.num_hidden_layers)
    for name, values in tensors.items():
        if name.startswith(("model.vision_model.", "model.connector.")):
            own = names.get_name(name, (".weight", ".bias")) or name
            _add(writer, own, values, "f32" if "embd" in own else kind)
    _close(writer)


def _add(writer: Any, name: str, values: np.ndarray, kind: str) -> None:
    import gguf

    chosen = gguf.GGMLQuantizationType[_KINDS[kind] if values.ndim == 2 else "F32"]
    writer.add_tensor(name, gguf.quantize(values, chosen), raw_dtype=chosen)


def _close(writer: Any) -> None:
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
