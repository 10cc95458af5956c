"""The model during training: its trainable parameters, its loss, and its checkpoint tensors."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import torch

from gaze_core.files.json_files import as_input_error
from gaze_lab.disk_token_cache import DiskTokenCache
from gaze_lab.synthesis.training_set import TrainingSet
from gaze_lab.training.settings import TrainingSettings
from gaze_lab.training.stages import TrainingSample
from gaze_vlm.engines.visual_token_cache import array_digest
from gaze_vlm.glarify.checkpoint import CheckpointMetadata
from gaze_vlm.glarify.gaze_views import GazeView
from gaze_vlm.glarify.model_inputs import heatmap_for
from gaze_vlm.models.checkpoint_adapter import Tensors
from gaze_vlm.models.families import ViewShape
from gaze_vlm.models.local import LocalModel
from gaze_vlm.models.projection import HeatmapProjection
from gaze_vlm.views import cut_view

_LORA_TARGETS = ["q_proj", "k_proj", "v_proj", "o_proj"]
_LORA_SCALE = 2


class _IndexedView(NamedTuple):
    """Enough to use a view again without decoding its frame, whose bytes are left out."""

    gaze_view: GazeView
    shape: ViewShape
    digest: str


class TrainableModel(torch.nn.Module):
    """A network with a new heatmap projection. The network starts frozen.

    The vision encoder never trains, so its tokens come from the disk cache.
    """

    def __init__(self, model: LocalModel, data: TrainingSet, metadata: CheckpointMetadata) -> None:
        super().__init__()
        self._model, self._data, self._metadata = model, data, metadata
        self._token_cache = DiskTokenCache.install(model)
        self._view_index: dict[tuple[str, tuple[int, ...]], _IndexedView] = {}
        self.network = model.network.requires_grad_(False)
        hidden_size = self.network.config.get_text_config().hidden_size
        projection = HeatmapProjection(metadata.patch_cells, hidden_size)
        self.projection = projection.to(self.network.device)

    def unfreeze_language_model(self, settings: TrainingSettings) -> list[torch.nn.Parameter]:
        """Unfreeze the language model or add LoRA to it, and return the parameters that train.

        Those are converted to float32, so that small updates are not rounded away.
        """
        decoder = self.network.get_decoder()
        if settings.tuning == "full":
            decoder.requires_grad_(True)
            self.network.lm_head.requires_grad_(True)
        else:
            import peft

            torch.manual_seed(settings.training_seed)
            rank = settings.lora_rank
            lora = peft.LoraConfig(
                r=rank, lora_alpha=_LORA_SCALE * rank, target_modules=_LORA_TARGETS
            )
            peft.inject_adapter_in_model(lora, decoder)
        trainable = [p for p in self.network.parameters() if p.requires_grad]
        for parameter in trainable:
            parameter.data = parameter.data.float()
        return trainable

    def forward(self, samples: Sequence[TrainingSample]) -> torch.Tensor:
        """Return the mean cross-entropy over the replies' tokens. Prompt tokens are not scored."""
        return torch.nn.functional.cross_entropy(*self.reply_logits(samples))

    def reply_logits(self, samples: Sequence[TrainingSample]) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the logits (reply tokens × vocabulary), and the token ids that they predict."""
        model, chats, reply_starts = self._model, [], []
        shapes, features = [], []
        for sample in samples:
            view_features, heatmaps = [], []
            for gaze_view, shape, tokens in self._encode_views(sample):
                shapes.append(shape)
                view_features.append(tokens)
                heatmaps.append(heatmap_for(gaze_view, shape, model.preset, self._metadata))
            features += self.projection(view_features, heatmaps)
            tokens_per_view = [*map(len, view_features)]
            chat, start = model.chat.training_ids(sample.question, sample.reply, tokens_per_view)
            chats.append(chat)
            reply_starts.append(start)
        inputs = model.collate(chats, shapes, features)
        hidden = self.network.model(**inputs, use_cache=False).last_hidden_state
        ids = inputs["input_ids"]
        after_prompt = torch.arange(ids.shape[1]).to(ids) >= ids.new_tensor(reply_starts)[:, None]
        in_reply = after_prompt & inputs["attention_mask"].bool()
        logits = self.network.lm_head(hidden[:, :-1][in_reply[:, 1:]])
        return logits.float(), ids[in_reply]

    def trainable_state(self) -> Tensors:
        """The weights needed to resume. The projection is included even while it is frozen."""
        trainable = {name: p.data for name, p in self.named_parameters() if p.requires_grad}
        return trainable | self.projection.state_dict(prefix="projection.")

    def checkpoint_tensors(self, full_tuning_dtype: torch.dtype) -> Tensors:
        """The trained weights on the CPU, named as `gaze_vlm.models.checkpoint_adapter` expects."""
        tensors: dict[str, Any] = self.projection.state_dict(prefix="projection.")
        for name, parameter in self.network.named_parameters():
            module, is_lora, factor = name.partition(".lora_")
            if is_lora and factor.startswith("A"):
                tensors[f"down.{module}.weight"] = parameter
            elif is_lora:
                tensors[f"up.{module}.weight"] = parameter * _LORA_SCALE
            elif parameter.requires_grad:
                tensors[f"whole.{name}"] = parameter.to(full_tuning_dtype)
        return {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}

    def _encode_views(
        self, sample: TrainingSample
    ) -> Iterator[tuple[GazeView, ViewShape, torch.Tensor]]:
        """Yield each view's gaze, shape and tokens. A view is decoded and hashed only once."""
        for stored in sample.views:
            key = stored.frame, tuple(stored.box or ())
            indexed = self._view_index.get(key)
            if indexed and (encoded := self._token_cache.load(indexed.digest)):
                with as_input_error(self._data.folder):
                    trace = np.array(stored.trace, float).reshape(-1, 3)
                yield replace(indexed.gaze_view, trace=trace), indexed.shape, encoded.tokens
                continue
            (gaze_view,) = self._data.load_views([stored])
            view = cut_view(gaze_view.frame, gaze_view.box, self._model.preset)
            (tokens,), _ = self._token_cache.encode([view])
            without_pixels = replace(gaze_view, frame=replace(gaze_view.frame, data=b""))
            self._view_index[key] = _IndexedView(without_pixels, view.shape, array_digest(view))
            yield gaze_view, view.shape, tokens
