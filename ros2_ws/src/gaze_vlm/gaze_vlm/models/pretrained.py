"""Loading a network and its tokenizer from a model's folder with transformers."""

import json
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import SafetensorError

from gaze_core.errors import InputError, one_line


def silence_transformers() -> None:
    """Hide transformers' warnings and progress bars, which it prints whenever it loads weights."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()


def load_pretrained(folder: Path, dtype: torch.dtype, with_talker: bool = False) -> tuple[Any, Any]:
    """Return the network and the tokenizer, or raise `InputError`.

    For Qwen2.5-Omni, the network is only the thinker unless `with_talker` is set.
    """
    silence_transformers()
    try:
        tokenizer: Any = transformers.AutoTokenizer.from_pretrained(folder)
        if (template := folder / "chat_template.json").exists():
            tokenizer.chat_template = json.loads(template.read_bytes())["chat_template"]
        if transformers.AutoConfig.from_pretrained(folder).model_type == "qwen2_5_omni":
            return _load_omni(folder, dtype, with_talker, tokenizer), tokenizer
        network = transformers.AutoModelForImageTextToText.from_pretrained(folder, dtype=dtype)
    except (OSError, ValueError, SafetensorError) as error:
        raise InputError(f"{folder}: the model cannot be loaded: {one_line(error)}") from None
    return network, tokenizer


def _load_omni(folder: Path, dtype: torch.dtype, with_talker: bool, tokenizer: Any) -> Any:
    network_class: Any = transformers.Qwen2_5OmniThinkerForConditionalGeneration
    if with_talker:
        network_class = transformers.Qwen2_5OmniForConditionalGeneration
    network = network_class.from_pretrained(folder, dtype=dtype)
    thinker = getattr(network, "thinker", network)
    thinker.generation_config.eos_token_id = tokenizer.convert_tokens_to_ids("<|im_end|>")
    return network
