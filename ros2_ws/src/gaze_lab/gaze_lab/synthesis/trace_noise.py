"""GLARIFY's two kinds of noise (its section 4.1.2)."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaze_lab.synthesis.narration import Narration, Span
from gaze_vlm.glarify.gaze_views import GazeTrace


class Look(NamedTuple):
    """A keyframe's trace, and in words what it lies on."""

    trace: GazeTrace
    on: str


def clean_looks(narration: Narration, span: Span) -> dict[int, Look]:
    """For those of the actor's keyframes that were pointed at while the span was said."""
    on = f"{narration.actor}: {narration.words(span)}"
    traces = narration.traces(span)
    return {index: Look(traces[index], on) for index in narration.keyframes if index in traces}


def with_noise(
    clean: dict[int, Look],
    narration: Narration,
    others: Sequence[Narration],
    chance: np.random.Generator,
) -> tuple[str, dict[int, Look]] | None:
    """The kind of noise, and a look for every keyframe; None if there is no way to add any."""
    if not clean:
        return None
    if len(clean) < len(narration.keyframes):
        return "temporal", _subject_followed(narration, next(iter(clean.values()))) | clean
    glance = _glance(narration, others, chance) if len(clean) > 1 else {}
    return ("spatial", clean | glance) if glance else None


def _subject_followed(narration: Narration, otherwise: Look) -> dict[int, Look]:
    """The actor's own trace in each keyframe, which follows it as it moves; or else a copy."""
    own = narration.traces()
    return {i: Look(own.get(i, otherwise.trace), narration.actor) for i in narration.keyframes}


def _glance(
    narration: Narration, others: Sequence[Narration], chance: np.random.Generator
) -> dict[int, Look]:
    """One keyframe's look at a thing that this narration never mentions.

    A thing that was traced on that very keyframe is best, since its trace surely lies on it.
    """
    mentioned = set(re.findall(r"\w+", narration.caption.lower())) | {"background"}
    unrelated = [
        (keyframe, Look(trace, other.words(noun)))
        for other in others
        for noun in other.nouns
        if mentioned.isdisjoint(other.words(noun).lower().split()[-1:])
        for keyframe, trace in other.traces(noun).items()
    ]
    in_place = [each for each in unrelated if each[0] in narration.keyframes]
    if not unrelated:
        return {}
    keyframe, look = (in_place or unrelated)[chance.integers(len(in_place or unrelated))]
    return {keyframe if in_place else int(chance.choice(narration.keyframes)): look}
