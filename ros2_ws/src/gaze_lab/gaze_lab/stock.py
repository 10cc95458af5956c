"""The baseline: transformers as its model cards use it, with the model's own image processor."""

import io
from pathlib import Path
from typing import Any

import torch
import transformers
from PIL import Image

from gaze_core.records import Frame
from gaze_vlm.models.pretrained import load_pretrained

_TILE_PX = 512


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
    def first_token(self, frame: Frame, question: str, shrunken: bool) -> int:
        """Generate one token, and say how many the prompt had."""
        image = Image.open(io.BytesIO(frame.data)).convert("RGB")
        if shrunken:
            image = image.resize((_TILE_PX, _TILE_PX))
        inputs = self.inputs(image, question, shrunken).to(self.network.device, self.network.dtype)
        output = self.network.generate(**inputs, max_new_tokens=1, do_sample=False)
        return len(output[0].tolist()) - 1

    def inputs(self, image: Image.Image, question: str, one_tile: bool) -> Any:
        content = [{"type": "image"}, {"type": "text", "text": question}]
        chat = self._tokenizer.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True, tokenize=False
        )
        if not self._is_qwen:
            tile = {"do_image_splitting": False, "size": {"longest_edge": _TILE_PX}}
            options = tile if one_tile else {}
            return self._processor(text=chat, images=[image], return_tensors="pt", **options)
        inputs = self._processor([image], return_tensors="pt")
        tokens = int(inputs["image_grid_thw"].prod()) // self._processor.merge_size**2
        chat = chat.replace("<|image_pad|>", "<|image_pad|>" * tokens)
        inputs.update(self._tokenizer(chat, return_tensors="pt"))
        is_visual = inputs["input_ids"] == self.network.config.image_token_id
        inputs["mm_token_type_ids"] = is_visual.int()
        return inputs
