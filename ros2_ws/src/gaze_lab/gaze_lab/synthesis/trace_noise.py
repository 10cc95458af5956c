"""Adds GLARIFY's spatial and temporal noise to mouse traces (section 4.1.2 of the paper)."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaze_lab.synthesis.narration import Narration, Span
from gaze_vlm.glarify.gaze_views import GazeTrace


class LabelledTrace(NamedTuple):
    """A keyframe's trace, with a description of what it points at."""

    trace: GazeTrace
    subject: str


def clean_traces(narration: Narration, span: Span) -> dict[int, LabelledTrace]:
    """The traces drawn on the actor's keyframes while `span` was spoken, by keyframe index."""
    subject = f"{narration.actor}: {narration.words(span)}"
    traces = narration.traces(span)
    return {
        index: LabelledTrace(traces[index], subject)
        for index in narration.keyframes
        if index in traces
    }


def add_noise(
    clean: dict[int, LabelledTrace],
    narration: Narration,
    others: Sequence[Narration],
    rng: np.random.Generator,
) -> tuple[str, dict[int, LabelledTrace]] | None:
    """Return the kind of noise and a trace for every keyframe, or None if no noise can be added.

    Temporal noise fills the keyframes that have no clean trace. If all have one, spatial noise
    replaces one of them with a trace from the `others`' narrations.
    """
    if not clean:
        return None
    if len(clean) < len(narration.keyframes):
        return "temporal", _temporal_noise(narration, next(iter(clean.values()))) | clean
    distractor = _spatial_noise(narration, others, rng) if len(clean) > 1 else {}
    return ("spatial", clean | distractor) if distractor else None


def _temporal_noise(narration: Narration, fallback: LabelledTrace) -> dict[int, LabelledTrace]:
    """The actor's trace on each keyframe, which follows its motion, or else `fallback`'s trace."""
    actor_traces = narration.traces()
    return {
        i: LabelledTrace(actor_traces.get(i, fallback.trace), narration.actor)
        for i in narration.keyframes
    }


def _spatial_noise(
    narration: Narration, others: Sequence[Narration], rng: np.random.Generator
) -> dict[int, LabelledTrace]:
    """For one keyframe, a trace on an object that this narration never mentions.

    Traces drawn on the actor's keyframes are preferred: moved to another, one may miss its object.
    """
    mentioned = set(re.findall(r"\w+", narration.caption.lower())) | {"background"}
    unrelated = [
        (keyframe, LabelledTrace(trace, other.words(noun)))
        for other in others
        for noun in other.nouns
        if mentioned.isdisjoint(other.words(noun).lower().split()[-1:])
        for keyframe, trace in other.traces(noun).items()
    ]
    if not unrelated:
        return {}
    if preferred := [(index, trace) for index, trace in unrelated if index in narration.keyframes]:
        keyframe, distractor = preferred[rng.integers(len(preferred))]
        return {keyframe: distractor}
    _, distractor = unrelated[rng.integers(len(unrelated))]
    return {int(rng.choice(narration.keyframes)): distractor}
