"""The model as it is trained: which weights learn, its loss, and its checkpoint's tensors."""

from collections.abc import Sequence
from typing import Any

import torch

from gaze_lab.disk_token_cache import DiskTokenCache
from gaze_lab.synthesis.training_set import TrainingSet
from gaze_lab.training.settings import TrainingSettings
from gaze_lab.training.stages import TrainingSample
from gaze_vlm.glarify.checkpoint import CheckpointMetadata
from gaze_vlm.glarify.model_inputs import views_and_heatmaps
from gaze_vlm.models.checkpoint_adapter import Tensors
from gaze_vlm.models.local import LocalModel
from gaze_vlm.models.projection import HeatmapProjection

_LORA_TARGETS = ["q_proj", "k_proj", "v_proj", "o_proj"]
_LORA_SCALE = 2


class TrainableModel(torch.nn.Module):
    def __init__(
        self, model: LocalModel, data: TrainingSet, description: CheckpointMetadata
    ) -> None:
        super().__init__()
        self._model, self._data, self._description = model, data, description
        self._tokens = DiskTokenCache(model)
        self.network = model.network.requires_grad_(False)
        width = self.network.config.get_text_config().hidden_size
        self.projection = HeatmapProjection(description.patch_cells, width).to(self.network.device)

    def free_language_model(self, settings: TrainingSettings) -> list[torch.nn.Parameter]:
        """What of it learns. That is kept in float32, in which small steps are not rounded away."""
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
        learning = [each for each in self.network.parameters() if each.requires_grad]
        for parameter in learning:
            parameter.data = parameter.data.float()
        return learning

    def forward(self, samples: Sequence[TrainingSample]) -> torch.Tensor:
        """The mean loss over the replies' tokens. The prompts' count for nothing."""
        return torch.nn.functional.cross_entropy(*self.reply_logits(samples))

    def reply_logits(self, samples: Sequence[TrainingSample]) -> tuple[torch.Tensor, torch.Tensor]:
        """For each token of the replies: the logits that foretell it, and the token."""
        model, chats, starts = self._model, [], []
        shapes, features = [], []
        for lesson in samples:
            sights = self._data.sights(lesson.shown)
            views, heatmaps = views_and_heatmaps(sights, model.preset, self._description)
            tokens = self.projection(self._tokens.of(views)[0], heatmaps)
            chat, start = model.chat.taught_ids(lesson.question, lesson.reply, [*map(len, tokens)])
            chats.append(chat)
            starts.append(start)
            shapes += [view.shape for view in views]
            features += tokens
        inputs = model.batch(chats, shapes, features)
        hidden = self.network.model(**inputs, use_cache=False).last_hidden_state
        ids = inputs["input_ids"]
        places = torch.arange(ids.shape[1], device=ids.device)
        in_reply = (places >= ids.new_tensor(starts)[:, None]) & inputs["attention_mask"].bool()
        logits = self.network.lm_head(hidden[:, :-1][in_reply[:, 1:]])
        return logits.float(), ids[in_reply]

    def learning_weights(self) -> Tensors:
        """With the projection, which may have learnt in an earlier stage only."""
        learning = {name: each.data for name, each in self.named_parameters() if each.requires_grad}
        return learning | self.projection.state_dict(prefix="projection.")

    def checkpoint_tensors(self, whole_dtype: torch.dtype) -> Tensors:
        """As `gaze_vlm.models.checkpoint_adapter` names them."""
        tensors: dict[str, Any] = self.projection.state_dict(prefix="projection.")
        for name, parameter in self.network.named_parameters():
            owner, is_lora, half = name.partition(".lora_")
            if is_lora and half.startswith("A"):
                tensors[f"down.{owner}.weight"] = parameter
            elif is_lora:
                tensors[f"up.{owner}.weight"] = parameter * _LORA_SCALE
            elif parameter.requires_grad:
                tensors[f"whole.{name}"] = parameter.to(whole_dtype)
        return {name: each.detach().cpu().contiguous() for name, each in tensors.items()}
