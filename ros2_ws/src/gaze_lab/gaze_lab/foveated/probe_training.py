"""Fits the name probe, by logistic regression on the features under each object's mask."""

import torch
from torch.nn import functional

from gaze_lab.foveated.ranker_training import mask_iou
from gaze_lab.foveated.training_data import TrainingData
from gaze_vlm.models.name_probe import NameProbe, normalize_patches

_WEIGHT_DECAY, _ITERATIONS = 0.01, 40
_OTHER_SHARE = 0.2
_BALANCE = 0.7
"""Samples are weighted by their class's count to this negative power, or people would dominate."""
_MIN_IOU = 0.2
"""A ranked mask that overlaps its object less than this shows something else."""
_SPOKEN_NAMES = {
    "broccoli": "piece of broccoli",
    "dining table": "table",
    "remote": "remote control",
    "scissors": "pair of scissors",
    "skis": "pair of skis",
    "sports ball": "ball",
    "tv": "television",
}


def train_probe(data: TrainingData, ranked: torch.Tensor) -> tuple[NameProbe, float]:
    """Return the probe, and how often its first choice is right on the validation questions.

    It learns from true masks, and from the `ranked` masks that found their object. Things that
    have no annotation teach it to suggest no name.
    """
    categories = sorted({data.categories[row] for row in data.is_training.nonzero()[:, 0]})
    numbers, other = {category: n for n, category in enumerate(categories)}, len(categories)
    labels = torch.tensor([numbers.get(category, -1) for category in data.categories])
    probe = _untrained_probe(data, [_SPOKEN_NAMES.get(each, each) for each in categories])

    of_truth, of_ranked, unannotated = [], [], []
    for view, is_training in enumerate(data.view_is_training):
        patches, rows = data.read(view, "patches"), data.view_numbers == view
        of_truth.append(probe.pool(patches, data.true_masks[rows]))
        of_ranked.append(probe.pool(patches, ranked[rows]))
        if is_training:
            unannotated.append(probe.pool(patches, data.read(view, "found_masks") / 255))
    true_features, ranked_features, others = map(torch.cat, (of_truth, of_ranked, unannotated))

    is_found = data.is_training & (mask_iou(ranked, data.true_masks) >= _MIN_IOU)
    probe.classify = fit_classifier(
        torch.cat([true_features[data.is_training], ranked_features[is_found], others]),
        torch.cat([labels[data.is_training], labels[is_found], torch.full((len(others),), other)]),
        other + 1,
    )
    is_right = probe.classify(ranked_features).argmax(1) == labels
    return probe, is_right[data.is_validation].float().mean().item()


def fit_classifier(features: torch.Tensor, labels: torch.Tensor, classes: int) -> torch.nn.Linear:
    """Logistic regression, in which the last class, "other", has a fixed share of the weight."""
    is_other = labels == classes - 1
    weights = labels.bincount()[labels] ** -_BALANCE
    for group, share in ((is_other, _OTHER_SHARE), (~is_other, 1 - _OTHER_SHARE)):
        weights[group] *= share / weights[group].sum()
    mean, std = features.mean(0), features.std(0) + 1e-3
    standardized, linear = (features - mean) / std, torch.nn.Linear(len(mean), classes)
    optimizer = torch.optim.LBFGS(
        linear.parameters(), max_iter=_ITERATIONS, line_search_fn="strong_wolfe"
    )

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        losses = functional.cross_entropy(linear(standardized), labels, reduction="none")
        total = losses @ weights + _WEIGHT_DECAY * linear.weight.square().sum()
        total.backward()
        return total

    optimizer.step(loss)
    linear.requires_grad_(False)
    linear.weight.div_(std)
    linear.bias.sub_(linear.weight @ mean)
    return linear


def _untrained_probe(data: TrainingData, names: list[str]) -> NameProbe:
    """A probe that knows only the mean and the spread of the training views' patch features."""
    views = data.view_is_training.nonzero()[:, 0].tolist()
    patches = (normalize_patches(data.read(view, "patches")) for view in views)
    moments = [torch.stack([each.mean(0), each.square().mean(0)]) for each in patches]
    mean, mean_square = torch.stack(moments).mean(0)
    probe = NameProbe(len(mean), names)
    probe.patch_mean, probe.patch_std = mean, (mean_square - mean**2).sqrt() + 1e-3
    return probe
