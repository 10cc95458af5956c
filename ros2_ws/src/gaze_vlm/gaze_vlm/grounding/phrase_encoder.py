"""Embeds the wearer's own words for an object, with SigLIP 2's multilingual text encoder."""

import torch
from sentencepiece import SentencePieceProcessor
from torch.nn import functional

from gaze_core.inference.hub import model_folder, revision
from gaze_core.inference.onnx_runtime import run_layer
from gaze_core.inference.stored_weights import EmbeddingTable, StoredModule
from gaze_vlm.engines.int8_siglip import int8_layers
from gaze_vlm.settings import RECOGNIZER

CAPTION_TOKENS = 64
"""SigLIP was trained on lower-case captions that were all padded to this length."""
_LAYERS, _HEADS, _EPSILON = 12, 12, 1e-6
_VOCABULARY = "tokenizer.model"


class PhraseEncoder:
    """Runs on the CPU, as int8."""

    def __init__(self) -> None:
        vocabulary = model_folder(RECOGNIZER, [_VOCABULARY]) / _VOCABULARY
        self._pieces = SentencePieceProcessor(str(vocabulary))
        path = (folder := model_folder(RECOGNIZER)) / "model.safetensors"
        self._embeddings = EmbeddingTable(path, "text_model.embeddings.token_embedding.weight")
        network = StoredModule(path, "text_model", eps=_EPSILON, num_heads=_HEADS)
        layers = (network.encoder.layers[index] for index in range(_LAYERS))
        self._sessions = int8_layers(layers, f"{revision(folder)}-text", torch.get_num_threads())
        self._positions = network.embeddings.position_embedding.weight
        self._norm, self._head = (
            (torch.tensor(each.weight), torch.tensor(each.bias))
            for each in (network.final_layer_norm, network.head)
        )

    def embed(self, caption: str) -> torch.Tensor:
        """Of unit length, and comparable with the recognizer's embeddings."""
        ids = [*self._pieces.encode(caption)[: CAPTION_TOKENS - 1], self._pieces.eos_id()]
        ids += [self._pieces.pad_id()] * (CAPTION_TOKENS - len(ids))
        hidden = (self._embeddings.look_up(ids) + self._positions)[None]
        for session in self._sessions:
            hidden = run_layer(session, hidden)
        last = torch.from_numpy(hidden[0, -1])
        pooled = functional.layer_norm(last, last.shape, *self._norm, _EPSILON)
        return functional.normalize(functional.linear(pooled, *self._head), dim=0)
