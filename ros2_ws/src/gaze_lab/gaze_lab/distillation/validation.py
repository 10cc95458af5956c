"""How often the model names objects that the adapter was not taught."""

from collections.abc import Callable

import torch

from gaze_core.scoring.object_names import first_named_category
from gaze_lab.distillation.batched_model import BatchedModel, Prompt
from gaze_lab.distillation.training_data import TrainingData
from gaze_vlm.methods.foveated import without_article

_MAX_QUESTIONS, _BATCH, _REPLY_TOKENS = 2048, 256, 6


@torch.no_grad()
def naming_scores(
    model: BatchedModel,
    object_tokens: Callable[[torch.Tensor, torch.Tensor], torch.Tensor],
    data: TrainingData,
    patches: torch.Tensor,
    masks: torch.Tensor,
) -> dict[str, float]:
    """The share named correctly, in validation photographs and in left-out categories.

    `object_tokens` maps views' patches and masks to visual tokens. `masks` has a row for each of
    `data`'s questions, and `patches` for each of its views.
    """
    prompt = Prompt(model.preset.naming_prompt, without_article(model.preset.naming_reply_start))
    scores = {}
    for name, is_member in (("named", data.is_validation), ("named_left_out", data.is_left_out)):
        if not len(rows := is_member.nonzero()[:, 0]):
            continue
        rows = rows[:: len(rows) // _MAX_QUESTIONS + 1]
        tokens = [
            object_tokens(patches[data.view_numbers[r]], masks[r]) for r in rows.split(_BATCH)
        ]
        replies = model.generate(prompt, torch.cat(tokens), _REPLY_TOKENS)
        correct = sum(
            first_named_category(model.decode(reply)) == data.categories[row]
            for row, reply in zip(rows.tolist(), replies, strict=True)
        )
        scores[name] = round(correct / len(rows), 3)
    return scores
