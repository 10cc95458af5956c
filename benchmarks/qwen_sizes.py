"""The architectures of the full-size Qwen2.5-VL models."""

import transformers

# Width, feed-forward width, layers, heads, key-value heads and vocabulary.
SIZES = {"3B": (2048, 11008, 36, 16, 2, 151936), "7B": (3584, 18944, 28, 28, 4, 152064)}


def qwen_config(size: str) -> transformers.PreTrainedConfig:
    width, wider, layers, heads, shared_heads, vocabulary = SIZES[size]
    return transformers.Qwen2_5_VLConfig(
        text_config={
            "hidden_size": width,
            "intermediate_size": wider,
            "num_hidden_layers": layers,
            "num_attention_heads": heads,
            "num_key_value_heads": shared_heads,
            "vocab_size": vocabulary,
            "rope_parameters": {"rope_type": "default", "mrope_section": [16, 24, 24]},
        },
        tie_word_embeddings=size == "3B",
        vision_config={"hidden_size": 1280, "intermediate_size": 3420, "out_hidden_size": width},
    )
