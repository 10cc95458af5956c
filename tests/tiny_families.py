"""Tiny models of the families that run on the transformers back end.

Each has its family's real model, configuration and image processor classes, in the layout of the
published files. The weights are random, the tokenizer is byte-level, and the chat template is ours.
"""

import json

from tiny_qwen import SIZES, SPECIAL_TOKENS, restrict_to_letters

TEXT = {**SIZES, "num_hidden_layers": 2, "num_attention_heads": 2, "num_key_value_heads": 1}
TEXT |= {"initializer_range": 0.5, "bos_token_id": None, "eos_token_id": None, "pad_token_id": 0}
TEXT |= {"tie_word_embeddings": False}
VISION = {**SIZES, "num_hidden_layers": 1, "num_attention_heads": 2}
TEMPLATE = (
    "{% for turn in messages %}<|im_start|>{{ turn.role }}\n{% for part in turn.content %}"
    "{{ part.text if part.type == 'text' else 'IMAGE' }}{% endfor %}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n\n{% endif %}"
)


def qwen3_vl(transformers, folder):
    image = "<|vision_start|><|image_pad|><|vision_end|>"
    ids, text = save_tokenizer(transformers, folder, image, {})
    rope = {"rope_type": "default", "mrope_section": [2, 3, 3], "mrope_interleaved": True}
    config = transformers.Qwen3VLConfig(
        text_config=text | {"head_dim": 16, "rope_parameters": rope},
        vision_config=SIZES
        | {"depth": 2, "num_heads": 2, "out_hidden_size": 32, "deepstack_visual_indexes": [0]},
        image_token_id=ids("<|image_pad|>"),
        video_token_id=ids("<|video_pad|>"),
        vision_start_token_id=ids("<|vision_start|>"),
        vision_end_token_id=ids("<|vision_end|>"),
    )
    size = {"shortest_edge": 256**2, "longest_edge": 4096**2}
    image_processor = {"image_processor_type": "Qwen2VLImageProcessor", "patch_size": 16}
    return config, image_processor | {"size": size}


def gemma3(transformers, folder):
    tokens = {
        "boi_token": "<start_of_image>",
        "eoi_token": "<end_of_image>",
        "image_token": "<image_soft_token>",
    }
    ids, text = save_tokenizer(transformers, folder, "<start_of_image>", tokens)
    config = transformers.Gemma3Config(
        text_config=text | {"head_dim": 16},
        vision_config=VISION | {"image_size": 896, "patch_size": 28, "vision_use_head": False},
        **{f"{name}_index": ids(token) for name, token in tokens.items()},
    )
    size = {"height": 896, "width": 896}
    return config, {"image_processor_type": "Gemma3ImageProcessor", "size": size}


def internvl3(transformers, folder):
    tokens = {
        "start_image_token": "<img>",
        "end_image_token": "</img>",
        "context_image_token": "<IMG_CONTEXT>",
        "video_token": "<video>",
    }
    ids, text = save_tokenizer(transformers, folder, "<IMG_CONTEXT>\n", tokens)
    config = transformers.InternVLConfig(
        text_config=text | {"model_type": "qwen2"},
        vision_config=VISION,
        image_token_id=ids("<IMG_CONTEXT>"),
    )
    size = {"height": 448, "width": 448}
    return config, {"image_processor_type": "GotOcr2ImageProcessor", "size": size}


def lfm2_vl(transformers, folder):
    tokens = {
        "image_token": "<image>",
        "image_start_token": "<|image_start|>",
        "image_end_token": "<|image_end|>",
    }
    ids, text = save_tokenizer(transformers, folder, "<image>", tokens)
    config = transformers.Lfm2VlConfig(
        text_config=text | {"layer_types": ["full_attention", "conv"]},
        vision_config=VISION | {"vision_use_head": False},
        projector_hidden_size=32,
        image_token_id=ids("<image>"),
    )
    return config, {"image_processor_type": "Lfm2VlImageProcessor"}


def llava(transformers, folder):
    """A family for which askgaze has no preset."""
    ids, text = save_tokenizer(transformers, folder, "<image>", {"image_token": "<image>"})
    config = transformers.LlavaConfig(
        text_config=text,
        vision_config=VISION | {"image_size": 224, "patch_size": 32},
        vision_feature_layer=-1,
        image_token_id=ids("<image>"),
    )
    options = {"patch_size": 32, "vision_feature_select_strategy": "default"}
    options |= {"num_additional_image_tokens": 1}
    (folder / "processor_config.json").write_text(json.dumps(options))
    return config, {"image_processor_type": "CLIPImageProcessor"}


FAMILIES = {family.__name__: family for family in (qwen3_vl, gemma3, internvl3, lfm2_vl, llava)}


def save_tokenizer(transformers, folder, image_text, named_tokens):
    """Save a tokenizer and a chat template. Returns a lookup of token ids, and a text config."""
    from tokenizers.pre_tokenizers import ByteLevel

    vocabulary = {character: index for index, character in enumerate(sorted(ByteLevel.alphabet()))}
    tokenizer = transformers.Qwen2Tokenizer(
        vocab=vocabulary, merges=[], model_specific_special_tokens=named_tokens
    )
    tokenizer.add_special_tokens({"additional_special_tokens": SPECIAL_TOKENS})
    tokenizer.chat_template = TEMPLATE.replace("IMAGE", image_text)
    tokenizer.save_pretrained(folder)
    return tokenizer.convert_tokens_to_ids, TEXT | {"vocab_size": len(tokenizer)}


def save_tiny_model(family, folder):
    import torch
    import transformers

    config, image_processor = FAMILIES[family](transformers, folder)
    config.tie_word_embeddings = False
    (folder / "preprocessor_config.json").write_text(json.dumps(image_processor))
    torch.manual_seed(0)
    network = transformers.AutoModelForImageTextToText.from_config(config)
    for parameter in network.parameters():
        if parameter.ndim > 1:  # Large weights make the reply depend on the image.
            torch.nn.init.normal_(parameter, std=0.5)
    restrict_to_letters(network)
    network.save_pretrained(folder)
    return folder
