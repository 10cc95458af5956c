"""Inter-rater agreement between each pair of coders, on the trials that both have coded."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import combinations
from statistics import fmean

import numpy as np
from scipy.optimize import linear_sum_assignment

from gaze_core.files.jsonl import JsonObject
from gaze_core.heatmap import box_iou
from gaze_core.language import lowercase_words
from gaze_core.scoring.object_names import category_of
from gaze_study.annotations import NormalizedBox, TrialAnnotation
from gaze_study.trials import Trial

_MIN_SAME_OBJECT_IOU = 0.5


def inter_rater_agreement(trials: Sequence[Trial]) -> list[JsonObject]:
    """Return a row of `agreement.csv` for each pair of coders who have a trial in common."""
    coders = sorted({coder for trial in trials for coder in trial.codes})
    rows = []
    for coder, other_coder in combinations(coders, 2):
        pairs = [
            (trial.codes[coder], trial.codes[other_coder])
            for trial in trials
            if coder in trial.codes and other_coder in trial.codes
        ]
        if pairs:
            rows.append({"coder": coder, "other_coder": other_coder, **_statistics(pairs)})
    return rows


def cohens_kappa(label_pairs: Sequence[tuple[Hashable, Hashable]]) -> float | None:
    """Return Cohen's κ, or None where it is undefined: no pairs, or only one label in all."""
    first = Counter(a for a, _ in label_pairs)
    second = Counter(b for _, b in label_pairs)
    # Both agreements are scaled by the squared number of pairs, to stay in integers.
    scale = len(label_pairs) ** 2
    expected = sum(first[label] * second[label] for label in first)
    observed = sum(a == b for a, b in label_pairs) * len(label_pairs)
    return (observed - expected) / (scale - expected) if expected < scale else None


def matched_iou(boxes: Sequence[NormalizedBox], other_boxes: Sequence[NormalizedBox]) -> float:
    """Return the mean IoU under the best one-to-one matching. An unmatched box counts as 0."""
    if not (boxes and other_boxes):
        return 0.0
    ious = np.array([[box_iou(a, b) for b in other_boxes] for a in boxes])
    return float(ious[linear_sum_assignment(ious, maximize=True)].sum() / max(ious.shape))


def _statistics(trial_pairs: Sequence[tuple[TrialAnnotation, TrialAnnotation]]) -> JsonObject:
    """Compare two coders. Questions count only in trials that neither coder excluded."""
    question_pairs = [
        pair
        for a, b in trial_pairs
        if not (a.excluded or b.excluded)
        for pair in zip(a.marks, b.marks, strict=True)
    ]
    ious = [matched_iou(a.boxes, b.boxes) for a, b in question_pairs if a.boxes or b.boxes]
    categories = [(category_of(a.answer), category_of(b.answer)) for a, b in question_pairs]
    answers = [pair for pair in categories if any(pair)]
    transcripts = [
        (lowercase_words(a.transcript), lowercase_words(b.transcript)) for a, b in question_pairs
    ]
    exclusions = [(a.excluded, b.excluded) for a, b in trial_pairs]
    statistics = {
        "box_overlap": _mean(ious),
        "same_thing": _mean([iou >= _MIN_SAME_OBJECT_IOU for iou in ious]),
        "same_answer": _raw_agreement(answers),
        "answer_kappa": cohens_kappa(answers),
        "same_transcript": _raw_agreement(transcripts),
        "same_exclusion": _raw_agreement(exclusions),
        "exclusion_kappa": cohens_kappa(exclusions),
    }
    return {"trials": len(trial_pairs), "questions": len(question_pairs)} | {
        name: None if value is None else round(value, 3) for name, value in statistics.items()
    }


def _raw_agreement(pairs: Sequence[tuple[object, object]]) -> float | None:
    return _mean([a == b for a, b in pairs])


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None
