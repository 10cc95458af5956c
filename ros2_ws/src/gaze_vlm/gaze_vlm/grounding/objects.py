"""The records that grounding produces. All coordinates are pixels of the primary keyframe."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gaze_core.records import Box, SceneView

Mask = NDArray[np.uint8]
"""Rows × columns: 1 on the object and 0 elsewhere."""

SoftMask = NDArray[np.uint8]
"""A square grid over a view: from 0 off the object to 255 where it most surely is."""

MIN_VOTE = 0.35
"""A soft mask counts as on its object from this share of its peak."""

GUESS_PROBABILITY, LIKELY_PROBABILITY, SURE_PROBABILITY = 0.15, 0.5, 0.8
"""Above these, an object's best name is worth giving, counts as recognised, and is not doubted."""

SAME_BOX_IOU = 0.7
"""Two outlines whose boxes overlap by more than this are of one object."""

SURE_FIT, GOOD_FIT, ABSENT_FIT = 1.5, -1.0, -2.3
"""From these values of `phrase_fit`, a phrase surely, probably or possibly describes an object."""

MIN_LOOK_CONFIDENCE = 0.3
"""Below this, a look was probably at no object."""

SURFACES = (
    "table", "desk", "kitchen counter", "tablecloth", "shelf", "wall", "floor", "ceiling", "rug",
    "lawn", "road", "sidewalk", "beach", "lake", "cloud",
)  # fmt: skip
"""Names of what objects stand on or in front of."""

CatalogFit = Callable[[Any], Any]
"""From a tensor of embeddings, to how well each fits the user's objects that a phrase names."""


class CatalogMatch(NamedTuple):
    """The user's own name for an object. `twin` is another that is about as likely."""

    name: str
    is_sure: bool = True
    twin: str = ""


class Source(StrEnum):
    """How an object was located."""

    MASK = "mask"
    """From the segmenter's mask."""
    GAZE_SPREAD = "gaze_spread"
    """From the spread of its fixations, because `fit` is gaze or no mask was proposed."""
    GAZE_POINT = "gaze_point"
    """From its most central fixation, because the question is about printed text."""
    PLACE = "place"
    """From its most central fixation, because its word means a place and not a thing."""
    HEATMAP = "heatmap"
    """From the densest part of the gaze heatmap, because the query has no referents."""


@dataclass(frozen=True, slots=True, eq=False)
class GroundedObject:
    """One object that a question points at.

    Attributes:
        word: The word that points at it, such as "this". Empty if the source has no word.
        source: How it was located.
        box: Its tight bounding box. A gaze point gives an empty box at that point.
        region: `box` with a margin and a minimum size, inside the frame. Views are cut from this.
        mask: A read-only mask of the frame's size, or None unless `source` is MASK.
        view: The scene view on which it was found, if it was found on one.
        view_mask: Its mask on that view.
        whole: The larger object that it may be a part of, if it was found on a view.
        confidence: On a view, the probability that it is meant. Otherwise its share of the gaze.
        runners_up: Other objects that may have been meant, the likeliest first. Only on a view.
        names: The recognizer's names for it with their probabilities, the likeliest first. Only on
            a view.
        embedding: The mean of the recognizer's embeddings of it. Only on a view.
        view_embedding: That of it within its whole view. Only if there is a catalog.
        match: The catalog's name for it, or the one that the wearer taught.
        phrase: The wearer's words for it, if it had to fit them.
        phrase_fit: How well it does, as the recognizer's `phrase_fit`.
        is_unseen: The words found it, away from the gaze.
        is_absent: A close search of the whole frame found nothing that the phrase fits.
        is_destination: A command sends its thing there. Every place is one.
        is_rejected: It is what the wearer has ruled out, as nothing else was found.
        is_person: It may be a person, or a part of one. Only for a command or a lesson.
    """

    word: str
    source: Source
    box: Box
    region: Box
    mask: Mask | None = field(default=None, repr=False)
    view: SceneView | None = None
    view_mask: SoftMask | None = field(default=None, repr=False)
    whole: "GroundedObject | None" = field(default=None, repr=False)
    confidence: float = 0.0
    runners_up: "tuple[GroundedObject, ...]" = field(default=(), repr=False)
    names: dict[str, float] = field(default_factory=dict, repr=False)
    embedding: NDArray[np.float32] | None = field(default=None, repr=False)
    view_embedding: NDArray[np.float32] | None = field(default=None, repr=False)
    match: CatalogMatch | None = None
    phrase: str = ""
    phrase_fit: float = math.inf
    is_unseen: bool = False
    is_absent: bool = False
    is_destination: bool = False
    is_rejected: bool = False
    is_person: bool = False

    def name(self, min_probability: float = LIKELY_PROBABILITY) -> str:
        """The user's name for it, or its likeliest, or "" if that is under `min_probability`."""
        if self.match:
            return self.match.name
        name, probability = next(iter(self.names.items()), ("", 0.0))
        return name if probability > min_probability else ""

    @property
    def sure_name(self) -> str:
        """A name that is not in doubt, or "". It is "bottle" if only the kind of bottle is."""
        if self.match:
            return self.match.name if self.match.is_sure else ""
        general = self.name(0).rpartition(" ")[2]
        of_kind = sum(p for name, p in self.names.items() if f" {name}".endswith(f" {general}"))
        fits = self.names.get(general, 0) > GUESS_PROBABILITY  # A hot dog is no dog.
        return self.name(SURE_PROBABILITY) or (
            general if fits and of_kind > SURE_PROBABILITY else ""
        )


@dataclass(frozen=True, slots=True, eq=False)
class Grounding:
    """The objects of one query, in the order spoken. It is empty if nothing is pointed at."""

    objects: tuple[GroundedObject, ...] = ()

    @property
    def regions(self) -> tuple[Box, ...]:
        return tuple(grounded.region for grounded in self.objects)

    @property
    def things(self) -> tuple[GroundedObject, ...]:
        """The objects other than a command's destination."""
        return tuple(each for each in self.objects if not each.is_destination)

    @property
    def destination(self) -> GroundedObject | None:
        return next((each for each in self.objects if each.is_destination), None)
