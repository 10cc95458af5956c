"""How far each two coders agree, on the trials that both have coded."""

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
from gaze_study.annotations import Corners, TrialAnnotation
from gaze_study.trials import Trial

_SAME_THING = 0.5


def inter_rater_agreement(trials: Sequence[Trial]) -> list[JsonObject]:
    coders = sorted({coder for trial in trials for coder in trial.codes})
    return [
        {"coder": one, "other_coder": other, **_between(both)}
        for one, other in combinations(coders, 2)
        if (both := [(t.codes[one], t.codes[other]) for t in trials if {one, other} <= {*t.codes}])
    ]


def kappa(pairs: Sequence[tuple[Hashable, Hashable]]) -> float | None:
    """Cohen's. There is none if both always said the one same thing."""
    first, second = (Counter(pair[side] for pair in pairs) for side in (0, 1))
    chance, total = sum(first[label] * second[label] for label in first), len(pairs) ** 2
    agreed = sum(one == other for one, other in pairs) * len(pairs)
    return (agreed - chance) / (total - chance) if chance < total else None


def paired_overlap(ones: Sequence[Corners], others: Sequence[Corners]) -> float:
    """Intersection over union, of the boxes best paired. A box without a partner counts 0."""
    if not (ones and others):
        return 0.0
    shares = np.array([[box_iou(one, other) for other in others] for one in ones])
    return float(shares[linear_sum_assignment(shares, maximize=True)].sum() / max(shares.shape))


def _between(codes: Sequence[tuple[TrialAnnotation, TrialAnnotation]]) -> JsonObject:
    kept = [(one, other) for one, other in codes if not (one.excluded or other.excluded)]
    marks = [pair for one, other in kept for pair in zip(one.marks, other.marks, strict=True)]
    overlaps = [paired_overlap(a.boxes, b.boxes) for a, b in marks if a.boxes or b.boxes]
    answers = [(category_of(a.answer), category_of(b.answer)) for a, b in marks]
    words = [(lowercase_words(a.transcript), lowercase_words(b.transcript)) for a, b in marks]
    exclusions = [(one.excluded, other.excluded) for one, other in codes]
    found = {
        "box_overlap": _mean(overlaps),
        "same_thing": _mean([each >= _SAME_THING for each in overlaps]),
        "same_answer": _mean([one == other for one, other in answers if one or other]),
        "answer_kappa": kappa([pair for pair in answers if any(pair)]),
        "same_transcript": _mean([one == other for one, other in words]),
        "same_exclusion": _mean([one == other for one, other in exclusions]),
        "exclusion_kappa": kappa(exclusions),
    }
    rounded = {name: None if value is None else round(value, 3) for name, value in found.items()}
    return {"trials": len(codes), "questions": len(marks), **rounded}


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None
