"""Tiny Qwen models: the real transformers classes, random weights and a byte-level tokenizer."""

import json

SPECIAL_TOKENS = [
    "<|endoftext|>", "<|im_start|>", "<|im_end|>",
    "<|vision_start|>", "<|vision_end|>", "<|image_pad|>", "<|video_pad|>",
]  # fmt: skip
CHAT_TEMPLATE = (
    "{% for turn in messages %}<|im_start|>{{ turn.role }}\n{% for part in turn.content %}"
    "{{ part.text if part.type == 'text' else '<|vision_start|><|image_pad|><|vision_end|>' }}"
    "{% endfor %}<|im_end|>\n{% endfor %}<|im_start|>assistant\n\n"
)
OMNI_SPECIAL_TOKENS = [
    "<|endoftext|>", "<|im_start|>", "<|im_end|>", "<|vision_bos|>", "<|vision_eos|>", "<|IMAGE|>",
    "<|VIDEO|>", "<|audio_bos|>", "<|audio_eos|>", "<|AUDIO|>",
]  # fmt: skip
OMNI_CHAT_TEMPLATE = CHAT_TEMPLATE.replace(
    "'<|vision_start|><|image_pad|><|vision_end|>'",
    "'<|vision_bos|><|IMAGE|><|vision_eos|>' if part.type == 'image' "
    "else '<|audio_bos|><|AUDIO|><|audio_eos|>'",
)
SIZES = {"hidden_size": 32, "intermediate_size": 64}
TEXT_CONFIG = {
    **SIZES,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "rope_parameters": {"rope_type": "default", "mrope_section": [2, 3, 3]},
    "initializer_range": 0.5,
}
VISION_CONFIG = {
    **SIZES,
    "depth": 2,
    "num_heads": 2,
    "out_hidden_size": 32,
    "fullatt_block_indexes": [1],
    "initializer_range": 0.5,
}


def save_tokenizer(folder, special, template):
    """Save a tokenizer and an image processor. Returns special token ids and a text config."""
    import transformers
    from tokenizers.pre_tokenizers import ByteLevel

    vocabulary = {character: index for index, character in enumerate(sorted(ByteLevel.alphabet()))}
    tokenizer = transformers.Qwen2Tokenizer(vocab=vocabulary, merges=[])
    tokenizer.add_special_tokens({"additional_special_tokens": special})
    tokenizer.chat_template = template
    tokenizer.save_pretrained(folder)
    transformers.Qwen2VLImageProcessorPil(min_pixels=3136, max_pixels=12845056).save_pretrained(
        folder
    )
    text = {**TEXT_CONFIG, "vocab_size": len(tokenizer), "bos_token_id": None, "eos_token_id": None}
    return dict(zip(special, tokenizer.convert_tokens_to_ids(special), strict=True)), text


def restrict_to_letters(network):
    """Make each token of a reply a small letter, so that no reply is empty, cleaned or cut."""
    weight = network.lm_head.weight.data
    weight[: ord("a") - ord("!")] = weight[ord("z") + 1 - ord("!") :] = 0


def save_tiny_qwen(folder):
    """Save a Qwen2.5-VL."""
    import torch
    import transformers

    ids, text = save_tokenizer(folder, SPECIAL_TOKENS, CHAT_TEMPLATE)
    config = transformers.Qwen2_5_VLConfig(
        text_config=text,
        vision_config=VISION_CONFIG,
        image_token_id=ids["<|image_pad|>"],
        video_token_id=ids["<|video_pad|>"],
        vision_start_token_id=ids["<|vision_start|>"],
        vision_end_token_id=ids["<|vision_end|>"],
    )
    torch.manual_seed(0)
    network = transformers.Qwen2_5_VLForConditionalGeneration(config)
    restrict_to_letters(network)
    network.save_pretrained(folder)
    return folder


def save_tiny_omni(folder):
    """Save a Qwen2.5-Omni with its thinker, talker and vocoder, in the real model's file layout."""
    import torch
    import transformers

    ids, text = save_tokenizer(folder, OMNI_SPECIAL_TOKENS, OMNI_CHAT_TEMPLATE)
    token_ids = {
        "image_token_index": ids["<|IMAGE|>"],
        "video_token_index": ids["<|VIDEO|>"],
        "audio_token_index": ids["<|AUDIO|>"],
        "vision_start_token_id": ids["<|vision_bos|>"],
        "audio_start_token_id": ids["<|audio_bos|>"],
    }
    audio = {"encoder_layers": 1, "encoder_attention_heads": 2, "encoder_ffn_dim": 32}
    talker = {f"tts_text_{name}_token_id": 1 for name in ("start", "end", "pad")}
    dit = {"num_hidden_layers": 1, "num_attention_heads": 2, "head_dim": 8, "emb_dim": 8}
    dit |= {"enc_channels": [8, 8, 8, 8, 24], "enc_attention_channels": 8, "enc_se_channels": 8}
    config = transformers.Qwen2_5OmniConfig(
        thinker_config={
            "text_config": text | {"tie_word_embeddings": False},
            "vision_config": VISION_CONFIG,
            "audio_config": audio | {"d_model": 16, "output_dim": 32, "initializer_range": 0.5},
            **token_ids,
        },
        talker_config={**TEXT_CONFIG, **token_ids, **talker, "embedding_size": 32, "head_dim": 16},
        token2wav_config={
            "dit_config": {"hidden_size": 16, "num_embeds": 8448, **dit},
            "bigvgan_config": {
                "upsample_initial_channel": 8,
                "upsample_rates": [2],
                "upsample_kernel_sizes": [4],
            },
        },
    )
    torch.manual_seed(0)
    omni = transformers.Qwen2_5OmniForConditionalGeneration(config)
    restrict_to_letters(omni.thinker)
    omni.save_pretrained(folder)
    voice = {"bos_token": 1, "cond": torch.randn(1, 192), "ref_mel": torch.randn(1, 20, 80)}
    torch.save({"Chelsie": voice}, folder / "spk_dict.pt")
    preprocessor_path = folder / "preprocessor_config.json"
    audio_features = transformers.WhisperFeatureExtractor(128, chunk_length=5).to_dict()
    preprocessor_path.write_text(
        json.dumps(json.loads(preprocessor_path.read_text()) | audio_features)
    )
    return folder
