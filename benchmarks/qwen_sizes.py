"""The architectures of the full-size Qwen2.5-VL models."""

import transformers

# Hidden size, intermediate size, layers, attention heads, key-value heads and vocabulary size.
SIZES = {"3B": (2048, 11008, 36, 16, 2, 151936), "7B": (3584, 18944, 28, 28, 4, 152064)}


def qwen_config(size: str) -> transformers.PreTrainedConfig:
    """The transformers configuration for a key of `SIZES`."""
    hidden, intermediate, layers, heads, kv_heads, vocabulary = SIZES[size]
    return transformers.Qwen2_5_VLConfig(
        text_config={
            "hidden_size": hidden,
            "intermediate_size": intermediate,
            "num_hidden_layers": layers,
            "num_attention_heads": heads,
            "num_key_value_heads": kv_heads,
            "vocab_size": vocabulary,
            "rope_parameters": {"rope_type": "default", "mrope_section": [16, 24, 24]},
        },
        tie_word_embeddings=size == "3B",
        vision_config={"hidden_size": 1280, "intermediate_size": 3420, "out_hidden_size": hidden},
    )
