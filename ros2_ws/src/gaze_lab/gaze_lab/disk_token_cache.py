"""Visual tokens kept on disk, so that a frame is encoded once however many heatmaps it is under."""

import torch
from safetensors.torch import load_file, save

from gaze_core.files.cache import cache_root
from gaze_core.files.text import write_atomically
from gaze_core.records import Pixels
from gaze_vlm.cancellation import CancelCheck, never
from gaze_vlm.engines.visual_token_cache import Encoded, VisualTokenCache, digest
from gaze_vlm.models.local import LocalModel

_VERSION = 2


class DiskTokenCache(VisualTokenCache):
    """Synthesis, training and evaluation share them. Only while `keeps` is the disk used."""

    def __init__(self, model: LocalModel) -> None:
        super().__init__(model.view_tokens.encoder)
        self.keeps, self._device = True, model.network.device
        how = model.revision, model.engines.encoder, str(model.network.dtype).removeprefix("torch.")
        self._folder = cache_root() / f"tokens-{'-'.join(how)}-v{_VERSION}"

    def make(self, view: Pixels, dropped: CancelCheck = never) -> Encoded:
        if not self.keeps:
            return super().make(view, dropped)
        path = self._folder / f"{digest(view)}.safetensors"
        if not path.exists():
            tokens, encode_ms = super().make(view, dropped)
            stored = {"tokens": tokens.cpu().contiguous(), "encode_ms": torch.tensor(encode_ms)}
            write_atomically(path, save(stored))
        stored = load_file(path)
        return stored["tokens"].to(self._device), float(stored["encode_ms"])
