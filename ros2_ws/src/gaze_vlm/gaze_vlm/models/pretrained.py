"""Loading a network, its tokenizer and its processor from a model's folder with transformers."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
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


def load_network(folder: Path, dtype: torch.dtype) -> Any:
    """Return an image-text-to-text network, or raise `InputError`. No code in `folder` is run."""
    with _loading(folder):
        return transformers.AutoModelForImageTextToText.from_pretrained(
            folder, dtype=dtype, trust_remote_code=False
        )


def load_pretrained(folder: Path, dtype: torch.dtype, with_talker: bool = False) -> tuple[Any, Any]:
    """Return the network and the tokenizer, or raise `InputError`.

    For Qwen2.5-Omni, the network is only the thinker unless `with_talker` is set.
    """
    with _loading(folder):
        tokenizer: Any = transformers.AutoTokenizer.from_pretrained(folder)
        if (template := folder / "chat_template.json").exists():
            tokenizer.chat_template = json.loads(template.read_bytes())["chat_template"]
        if transformers.AutoConfig.from_pretrained(folder).model_type == "qwen2_5_omni":
            return _load_omni(folder, dtype, with_talker, tokenizer), tokenizer
    return load_network(folder, dtype), tokenizer


def load_processor(folder: Path) -> Any:
    """Return the model's own processor, with its chat template, or raise `InputError`."""
    with _loading(folder):
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        if type(config) not in transformers.PROCESSOR_MAPPING:
            raise ValueError("transformers has no processor for it.")
        processor_class = _without_video(transformers.PROCESSOR_MAPPING[type(config)])
        processor = processor_class.from_pretrained(
            folder, video_processor="unused", trust_remote_code=False
        )
        processor.chat_template = processor.chat_template or processor.tokenizer.chat_template
        if not processor.chat_template:
            raise ValueError("it has no chat template. Use its instruction-tuned variant.")
    return processor


def _without_video(processor_class: Any) -> Any:
    """Let a processor take a placeholder for its video processor, which needs torchvision."""

    class ImageProcessorOnly(processor_class):
        def check_argument_for_proper_class(self, name: str, argument: Any) -> Any:
            if name != "video_processor":
                super().check_argument_for_proper_class(name, argument)

    return ImageProcessorOnly


@contextmanager
def _loading(folder: Path) -> Iterator[None]:
    silence_transformers()
    try:
        yield
    except (OSError, ValueError, ImportError, SafetensorError) as error:
        if "torchvision" in str(error).lower():
            raise InputError(
                f"{folder}: the model's processor needs torchvision. Install the build that "
                f"matches torch {torch.__version__}, as pytorch.org describes."
            ) from None
        raise InputError(f"{folder}: the model cannot be loaded: {one_line(error)}") from None


def _load_omni(folder: Path, dtype: torch.dtype, with_talker: bool, tokenizer: Any) -> Any:
    network_class: Any = transformers.Qwen2_5OmniThinkerForConditionalGeneration
    if with_talker:
        network_class = transformers.Qwen2_5OmniForConditionalGeneration
    network = network_class.from_pretrained(folder, dtype=dtype)
    thinker = getattr(network, "thinker", network)
    thinker.generation_config.eos_token_id = tokenizer.convert_tokens_to_ids("<|im_end|>")
    return network
