"""Zero-shot recognition of a masked object, by comparing SigLIP 2 embeddings of it and of names.

SigLIP pools an image's patches with one attention layer. Weighting that attention by a mask gives
an embedding of the object, so one pass over a view serves any number of masks.
"""

import json
from functools import cached_property, lru_cache
from math import isqrt
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import safe_open
from torch.nn import functional

from gaze_core import images
from gaze_core.inference.hub import model_folder, revision
from gaze_core.inference.onnx_runtime import run_layer
from gaze_core.records import Pixels
from gaze_vlm.cancellation import CancelCheck, not_cancelled, raise_if_cancelled
from gaze_vlm.engines.int8_siglip import int8_layers
from gaze_vlm.grounding.objects import SURFACES, CatalogFit
from gaze_vlm.grounding.phrase_encoder import PhraseEncoder
from gaze_vlm.models.pretrained import silence_transformers
from gaze_vlm.models.token_selection import mask_cover
from gaze_vlm.settings import RECOGNIZER

NAMES_FILE = Path(__file__).with_name("weights") / "name_embeddings.safetensors"
"""Made by `python -m gaze_lab.foveated`; see docs/models.md."""
_CACHED_PHRASES, _RIVAL_RANK = 64, 5
LOGIT_SCALE = 112.7
"""The factor that SigLIP 2 learned for its cosine similarities."""
_BACKGROUND_WEIGHT = 0.03
"""The attention that a patch off the mask keeps, relative to one on it."""


class Recognizer:
    """Runs on the CPU. All embeddings have unit length."""

    def __init__(self) -> None:
        silence_transformers()
        folder = model_folder(RECOGNIZER)
        self._network: Any = transformers.SiglipVisionModel.from_pretrained(folder)
        layers = self._network.encoder.layers
        self._sessions = int8_layers(layers, revision(folder), torch.get_num_threads())
        del layers[:]
        with safe_open(NAMES_FILE, "pt") as file:
            self.names: list[str] = json.loads(file.metadata()["names"])
            self.name_embeddings: torch.Tensor = file.get_tensor("embeddings").float()
        self.surface_indices = [self.names.index(name) for name in SURFACES]
        self.embed_caption = lru_cache(_CACHED_PHRASES)(lambda text: self._phrases.embed(text))

    @cached_property
    def _phrases(self) -> PhraseEncoder:
        """Most questions describe nothing, so it loads only when it is needed."""
        return PhraseEncoder()

    @torch.inference_mode()
    def encode(self, pixels: Pixels, cancelled: CancelCheck = not_cancelled) -> torch.Tensor:
        """An image's features, as patches × hidden size, in raster order."""
        side_px = self._network.config.image_size
        scaled = torch.tensor(images.resize(pixels, side_px, side_px)) / 127.5 - 1
        hidden = self._network.embeddings(scaled.permute(2, 0, 1)[None]).contiguous().numpy()
        for session in self._sessions:
            raise_if_cancelled(cancelled)
            hidden = run_layer(session, hidden)
        patches: torch.Tensor = self._network.post_layernorm(torch.from_numpy(hidden))[0]
        return patches

    @torch.inference_mode()
    def embed(self, patches: torch.Tensor, masks: torch.Tensor) -> torch.Tensor:
        """Embed what is under each of `masks`, which are masks × rows × columns, from 0 to 1."""
        return self._pool(patches, mask_cover(masks, len(patches)) + _BACKGROUND_WEIGHT)

    @torch.inference_mode()
    def embed_densely(self, patches: torch.Tensor) -> torch.Tensor:
        """Embed what is at each patch, as rows × columns × features."""
        side = isqrt(len(patches))
        return self._pool(patches, torch.eye(len(patches))).view(side, side, -1)

    @torch.inference_mode()
    def embed_evenly(self, patches: torch.Tensor, masks: torch.Tensor) -> torch.Tensor:
        """As `embed`, but every patch under a mask counts the same.

        On a plain surface, attention goes to a few patches that hold features of the whole image.
        """
        dense = self.embed_densely(patches)
        weights = functional.adaptive_avg_pool2d(masks, len(dense))
        return functional.normalize(weights.flatten(1) @ dense.flatten(0, 1), dim=-1)

    def name_logits(self, embeddings: torch.Tensor) -> torch.Tensor:
        """How well each of `names` fits each embedding. The last axis becomes that of the names."""
        return LOGIT_SCALE * embeddings @ self.name_embeddings.T

    def phrase_fit(
        self, embeddings: torch.Tensor, caption: str, catalog_fit: CatalogFit | None = None
    ) -> torch.Tensor:
        """A caption's logit for each embedding, less that of one of the best names.

        Against the very best, "cup" would fit a cup of coffee badly.
        """
        rivals = self.name_logits(embeddings).topk(_RIVAL_RANK).values[..., -1]
        fits: torch.Tensor = LOGIT_SCALE * embeddings @ self.embed_caption(caption) - rivals
        return fits.maximum(catalog_fit(embeddings)) if catalog_fit else fits

    def _pool(self, patches: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
        head = self._network.head
        probes = head.probe[0].expand(len(weights), -1)
        pooled, _ = head.attention(probes, patches, patches, attn_mask=weights.log())
        return functional.normalize(pooled + head.mlp(head.layernorm(pooled)), dim=-1)
