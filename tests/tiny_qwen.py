"""Qwen's real classes at toy size, with random weights and a byte-level tokenizer."""

import json

SPECIAL = [
    "<|endoftext|>", "<|im_start|>", "<|im_end|>",
    "<|vision_start|>", "<|vision_end|>", "<|image_pad|>", "<|video_pad|>",
]  # fmt: skip
TEMPLATE = (
    "{% for turn in messages %}<|im_start|>{{ turn.role }}\n{% for part in turn.content %}"
    "{{ part.text if part.type == 'text' else '<|vision_start|><|image_pad|><|vision_end|>' }}"
    "{% endfor %}<|im_end|>\n{% endfor %}<|im_start|>assistant\n\n"
)
OMNI_SPECIAL = [
    "<|endoftext|>", "<|im_start|>", "<|im_end|>", "<|vision_bos|>", "<|vision_eos|>", "<|IMAGE|>",
    "<|VIDEO|>", "<|audio_bos|>", "<|audio_eos|>", "<|AUDIO|>",
]  # fmt: skip
OMNI_TEMPLATE = TEMPLATE.replace(
    "'<|vision_start|><|image_pad|><|vision_end|>'",
    "'<|vision_bos|><|IMAGE|><|vision_eos|>' if part.type == 'image' "
    "else '<|audio_bos|><|AUDIO|><|audio_eos|>'",
)
SMALL = {"hidden_size": 32, "intermediate_size": 64}
LANGUAGE = {
    **SMALL,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "rope_parameters": {"rope_type": "default", "mrope_section": [2, 3, 3]},
    "initializer_range": 0.5,
}
VISION = {
    **SMALL,
    "depth": 2,
    "num_heads": 2,
    "out_hidden_size": 32,
    "fullatt_block_indexes": [1],
    "initializer_range": 0.5,
}


def save_tokenizer(folder, special, template):
    """With the image processor. It gives the special tokens' ids, and the text's configuration."""
    import transformers
    from tokenizers.pre_tokenizers import ByteLevel

    vocabulary = {letter: index for index, letter in enumerate(sorted(ByteLevel.alphabet()))}
    tokenizer = transformers.Qwen2Tokenizer(vocab=vocabulary, merges=[])
    tokenizer.add_special_tokens({"additional_special_tokens": special})
    tokenizer.chat_template = template
    tokenizer.save_pretrained(folder)
    transformers.Qwen2VLImageProcessorPil(min_pixels=3136, max_pixels=12845056).save_pretrained(
        folder
    )
    text = {**LANGUAGE, "vocab_size": len(tokenizer), "bos_token_id": None, "eos_token_id": None}
    return dict(zip(special, tokenizer.convert_tokens_to_ids(special), strict=True)), text


def save_tiny_qwen(folder):
    import torch
    import transformers

    ids, text = save_tokenizer(folder, SPECIAL, TEMPLATE)
    config = transformers.Qwen2_5_VLConfig(
        text_config=text,
        vision_config=VISION,
        image_token_id=ids["<|image_pad|>"],
        video_token_id=ids["<|video_pad|>"],
        vision_start_token_id=ids["<|vision_start|>"],
        vision_end_token_id=ids["<|vision_end|>"],
    )
    torch.manual_seed(0)
    transformers.Qwen2_5_VLForConditionalGeneration(config).save_pretrained(folder)
    return folder


def save_tiny_omni(folder):
    """Thinker, talker and vocoder, in the files that the real one has."""
    import torch
    import transformers

    ids, text = save_tokenizer(folder, OMNI_SPECIAL, OMNI_TEMPLATE)
    marks = {
        "image_token_index": ids["<|IMAGE|>"],
        "video_token_index": ids["<|VIDEO|>"],
        "audio_token_index": ids["<|AUDIO|>"],
        "vision_start_token_id": ids["<|vision_bos|>"],
        "audio_start_token_id": ids["<|audio_bos|>"],
    }
    audio = {"encoder_layers": 1, "encoder_attention_heads": 2, "encoder_ffn_dim": 32}
    talker = {f"tts_text_{name}_token_id": 1 for name in ("start", "end", "pad")}
    sounds = {"num_hidden_layers": 1, "num_attention_heads": 2, "head_dim": 8, "emb_dim": 8}
    sounds |= {"enc_channels": [8, 8, 8, 8, 24], "enc_attention_channels": 8, "enc_se_channels": 8}
    config = transformers.Qwen2_5OmniConfig(
        thinker_config={
            "text_config": text | {"tie_word_embeddings": False},
            "vision_config": VISION,
            "audio_config": audio | {"d_model": 16, "output_dim": 32, "initializer_range": 0.5},
            **marks,
        },
        talker_config={**LANGUAGE, **marks, **talker, "embedding_size": 32, "head_dim": 16},
        token2wav_config={
            "dit_config": {"hidden_size": 16, "num_embeds": 8448, **sounds},
            "bigvgan_config": {
                "upsample_initial_channel": 8,
                "upsample_rates": [2],
                "upsample_kernel_sizes": [4],
            },
        },
    )
    torch.manual_seed(0)
    omni = transformers.Qwen2_5OmniForConditionalGeneration(config)
    omni.thinker.lm_head.weight.data[ord("z") - ord("!") :] = 0  # It is to say only whole letters.
    omni.save_pretrained(folder)
    voice = {"bos_token": 1, "cond": torch.randn(1, 192), "ref_mel": torch.randn(1, 20, 80)}
    torch.save({"Chelsie": voice}, folder / "spk_dict.pt")
    processing = folder / "preprocessor_config.json"
    hearing = transformers.WhisperFeatureExtractor(128, chunk_length=5).to_dict()
    processing.write_text(json.dumps(json.loads(processing.read_text()) | hearing))
    return folder
