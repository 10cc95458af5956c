"""The baseline: transformers as its model cards use it, with the model's own image processor."""

import io
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from PIL import Image

from gaze_core.language import first_sentences
from gaze_core.records import Frame
from gaze_lab.bench.reply_timer import Reply
from gaze_vlm.models.pretrained import load_pretrained
from speech.settings import RATE_HZ

TILE_PX = 512


class StockWhisper:
    def __init__(self, folder: Path, precision: str, device: Any) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        kind = transformers.WhisperForConditionalGeneration
        self._network = kind.from_pretrained(folder, dtype=getattr(torch, precision)).to(device)
        self._processor = transformers.WhisperProcessor.from_pretrained(folder)

    @torch.inference_mode()
    def words(self, samples: np.ndarray, language: str) -> str:
        inputs = self._processor(samples, sampling_rate=RATE_HZ, return_tensors="pt")
        inputs = inputs.to(self._network.device, self._network.dtype)
        ids = self._network.generate(**inputs, language=None if language == "auto" else language)
        return str(self._processor.decode(ids[0], skip_special_tokens=True)).strip()


class StockModel:
    """Processors are put together by hand only because AutoProcessor insists on torchvision."""

    def __init__(self, folder: Path, precision: str, device: Any) -> None:
        self.network, self._tokenizer = load_pretrained(folder, getattr(torch, precision))
        self.network.to(device)
        self._is_qwen = self.network.config.model_type == "qwen2_5_vl"
        if self._is_qwen:
            self._processor = transformers.Qwen2VLImageProcessorPil.from_pretrained(folder)
        else:
            self._processor = transformers.Idefics3Processor(
                transformers.Idefics3ImageProcessorPil.from_pretrained(folder),
                self._tokenizer,
                image_seq_len=self.network.model.image_seq_len,
            )

    @torch.inference_mode()
    def reply(self, frame: Frame, question: str, shrunken: bool, most: int) -> Reply:
        """It stops at the end of its first sentence, as ours does."""
        reply = Reply()
        image = Image.open(io.BytesIO(frame.data)).convert("RGB")
        if shrunken:
            image = image.resize((TILE_PX, TILE_PX))
        inputs = self.inputs(image, question, shrunken).to(self.network.device, self.network.dtype)
        reply.prompt_tokens = inputs["input_ids"].shape[1]

        def stops(ids: torch.Tensor, *_: Any, **__: Any) -> torch.Tensor:
            new = ids[0, reply.prompt_tokens :]
            reply.grew(self._tokenizer.decode(new, skip_special_tokens=True))
            return torch.tensor([bool(first_sentences(reply.text, 1))], device=ids.device)

        options = {"max_new_tokens": most, "do_sample": False, "stopping_criteria": [stops]}
        self.network.generate(**inputs, **options)
        return reply

    def inputs(self, image: Image.Image, question: str, one_tile: bool) -> Any:
        content = [{"type": "image"}, {"type": "text", "text": question}]
        chat = self._tokenizer.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True, tokenize=False
        )
        if not self._is_qwen:
            tile = {"do_image_splitting": False, "size": {"longest_edge": TILE_PX}}
            options = tile if one_tile else {}
            return self._processor(text=chat, images=[image], return_tensors="pt", **options)
        inputs = self._processor([image], return_tensors="pt")
        tokens = int(inputs["image_grid_thw"].prod()) // self._processor.merge_size**2
        chat = chat.replace("<|image_pad|>", "<|image_pad|>" * tokens)
        inputs.update(self._tokenizer(chat, return_tensors="pt"))
        is_visual = inputs["input_ids"] == self.network.config.image_token_id
        inputs["mm_token_type_ids"] = is_visual.int()
        return inputs
