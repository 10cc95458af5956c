"""From a model's folder to its network and tokenizer."""

import json
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import SafetensorError

from gaze_core.errors import InputError, one_line


def load_pretrained(folder: Path, dtype: torch.dtype, speaking: bool = False) -> tuple[Any, Any]:
    """Of Qwen2.5-Omni, only the thinker is loaded unless it is to speak."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        tokenizer: Any = transformers.AutoTokenizer.from_pretrained(folder)
        if (template := folder / "chat_template.json").exists():
            tokenizer.chat_template = json.loads(template.read_bytes())["chat_template"]
        if transformers.AutoConfig.from_pretrained(folder).model_type == "qwen2_5_omni":
            return _omni(folder, dtype, speaking, tokenizer), tokenizer
        if speaking:
            raise InputError("voice is set, but only Qwen2.5-Omni has one.")
        network = transformers.AutoModelForImageTextToText.from_pretrained(folder, dtype=dtype)
    except (OSError, ValueError, SafetensorError) as error:
        raise InputError(f"{folder}: the model cannot be loaded: {one_line(error)}") from None
    return network, tokenizer


def _omni(folder: Path, dtype: torch.dtype, speaking: bool, tokenizer: Any) -> Any:
    kind: Any = transformers.Qwen2_5OmniThinkerForConditionalGeneration
    if speaking:
        kind = transformers.Qwen2_5OmniForConditionalGeneration
    network = kind.from_pretrained(folder, dtype=dtype)
    thinker = getattr(network, "thinker", network)
    thinker.generation_config.eos_token_id = tokenizer.convert_tokens_to_ids("<|im_end|>")
    return network
