"""The object memory: joins sightings into objects, by appearance and place together."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from threading import Lock
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gaze_core.records import Box, Frame, Query, SceneView
from gaze_vlm.catalog.lessons import Lesson
from gaze_vlm.grounding.objects import GroundedObject, Mask
from gaze_vlm.grounding.places import carry_box
from gaze_vlm.grounding.tracking import find_shift_px, inclusive_iou

_MAX_OBJECTS, _MAX_EMBEDDINGS, _MAX_WAITING_LOOKS = 64, 8, 24
_MAX_COMPARED = 6
"""The places of only this many objects are checked: the most alike, or else the most recent."""
_MIN_IOU, _MIN_COVER = 0.25, 0.5
_ALIKE_IN_PLACE, _ALIKE_NEARBY, _ALIKE_ANYWHERE = 0.72, 0.8, 0.9
"""The similarity that the same object needs, by how far it is from where it was."""
_NEARBY_LENGTHS = 1.5
"""Parallax can move a near object this many of its lengths against what is behind it."""


@dataclass(frozen=True, slots=True, eq=False)
class Sighting:
    """An object on a query's keyframe. Its mask is kept only within its box, to save memory."""

    query: Query
    _found: GroundedObject
    _mask_in_box: Mask | None

    @classmethod
    def of(cls, found: GroundedObject, query: Query) -> Self:
        x0, y0, x1, y1 = found.box
        return cls(
            replace(query, keyframes=(query.keyframe,), primary=0, used_frames=()),
            replace(found, mask=None, whole=None, runners_up=()),
            None if found.mask is None else found.mask[y0:y1, x0:x1].copy(),
        )

    @property
    def frame(self) -> Frame:
        return self.query.keyframe.frame

    @property
    def box(self) -> Box:
        return self._found.box

    @property
    def names(self) -> dict[str, float]:
        return self._found.names

    @property
    def clarity(self) -> float:
        """The probability that both its outline and its name are right."""
        return self._found.confidence * max(self.names.values(), default=0.0)

    @property
    def embedding(self) -> NDArray[np.float32] | None:
        return self._found.embedding

    @property
    def embeddings(self) -> tuple[NDArray[np.float32], ...]:
        """One of unit length. A place, or print, has none."""
        own = self._found.embedding
        return () if own is None else (own / np.linalg.norm(own),)

    def covers(self, view: SceneView, point: tuple[float, float]) -> bool:
        """Whether it was clearly outlined on this view, over a point in fractions of the view."""
        own_view, mask = self._found.view, self._found.view_mask
        if mask is None or not own_view or own_view.key != view.key:
            return False
        column, row = (min(int(each * len(mask)), len(mask) - 1) for each in point)
        return bool(mask[row, column] / 255 * self._found.confidence >= _MIN_COVER)

    def found(self) -> GroundedObject:
        if self._mask_in_box is None:
            return self._found
        (x0, y0, x1, y1), frame = self.box, self.frame
        margins_px = (y0, frame.height_px - y1), (x0, frame.width_px - x1)
        return replace(self._found, mask=np.pad(self._mask_in_box, margins_px))


@dataclass(frozen=True, slots=True, eq=False)
class RememberedObject:
    """`last` says where and when it was seen. `best` is its clearest picture, and names it."""

    id: int
    last: Sighting
    best: Sighting
    embeddings: tuple[NDArray[np.float32], ...] = field(repr=False)

    @classmethod
    def first_seen(cls, object_id: int, sighting: Sighting) -> Self:
        return cls(object_id, sighting, sighting, sighting.embeddings)

    def seen_again(self, sighting: Sighting) -> Self:
        """Looks are not always added in the order of their stamps."""
        embeddings = {each.tobytes(): each for each in (*sighting.embeddings, *self.embeddings)}
        return replace(
            self,
            last=max(sighting, self.last, key=lambda each: (bool(each.names), each.frame.stamp_ns)),
            best=max(sighting, self.best, key=lambda each: each.clarity),
            embeddings=tuple(embeddings.values())[:_MAX_EMBEDDINGS],
        )


class ObjectMemory:
    """Holds the objects seen most recently. `copy.copy` gives an independent one.

    Attributes:
        objects: The one added or seen again last comes first.
        waiting_looks: Looks whose objects have not been found yet, oldest first.
        skipped_looks: How many were dropped, because too many were waiting.
        last_id: The newest object's. The next one gets a higher id.
        lessons: The names that the wearer has taught, oldest first. `clear` keeps them.
    """

    def __init__(self) -> None:
        self.objects: tuple[RememberedObject, ...] = ()
        self.waiting_looks: tuple[Query, ...] = ()
        self.lessons: tuple[Lesson, ...] = ()
        self.skipped_looks = self.last_id = 0
        self._looks_lock = Lock()

    def clear(self) -> None:
        """Forget every object and look. No id is used again."""
        with self._looks_lock:
            self.objects, self.waiting_looks = (), ()

    def add_look(self, look: Query) -> None:
        """This and `clear` may be called from another thread than the rest."""
        with self._looks_lock:
            self.skipped_looks += len(self.waiting_looks) == _MAX_WAITING_LOOKS
            self.waiting_looks = (*self.waiting_looks, look)[-_MAX_WAITING_LOOKS:]

    def take_look(self, look: Query) -> bool:
        """Stop a look waiting. False if it has been forgotten meanwhile."""
        with self._looks_lock:
            was_waiting = look in self.waiting_looks
            self.waiting_looks = tuple(each for each in self.waiting_looks if each is not look)
        return was_waiting

    def identify(self, found: Sequence[GroundedObject], query: Query) -> list[RememberedObject]:
        """Remember distinct objects of a keyframe. Each is a remembered one, or gets a new id."""
        identified = list[RememberedObject]()
        for sighting in (Sighting.of(each, query) for each in found):
            free = [earlier for earlier in self.objects if earlier not in identified]
            if same := _recognise(sighting, free):
                seen = same.seen_again(sighting)
            else:
                self.last_id += 1
                seen = RememberedObject.first_seen(self.last_id, sighting)
            identified.append(self._put_first(seen))
        return identified

    def see_again(
        self, known: RememberedObject, found: GroundedObject, query: Query
    ) -> RememberedObject:
        """Add a sighting of one of `objects`."""
        return self._put_first(known.seen_again(Sighting.of(found, query)))

    def _put_first(self, seen: RememberedObject) -> RememberedObject:
        others = (earlier for earlier in self.objects if earlier.id != seen.id)
        self.objects = (seen, *others)[:_MAX_OBJECTS]
        return seen


def is_same_object(earlier: Sighting, now: Sighting) -> bool:
    """The memory's rule on two sightings alone, so no look that was skipped can change it."""
    return bool(_recognise(now, [RememberedObject.first_seen(0, earlier)]))


def _recognise(now: Sighting, known: Sequence[RememberedObject]) -> RememberedObject | None:
    """The object that belongs in this place, or else one that looks alike and is not elsewhere."""
    own = now.embeddings

    def similarity(earlier: RememberedObject) -> float:
        return max((float(a @ b) for a in own for b in earlier.embeddings), default=_ALIKE_IN_PLACE)

    alike = (each for each in known if similarity(each) >= _ALIKE_IN_PLACE)
    unplaced = []
    for earlier in sorted(alike, key=similarity, reverse=True)[:_MAX_COMPARED]:
        expected = carry_box(earlier.last.box, earlier.last.frame, now.frame)
        has_embeddings = bool(own and earlier.embeddings)
        if has_embeddings and expected and inclusive_iou(expected, now.box) >= _MIN_IOU:
            return earlier
        if found := _search(earlier.last, now.frame, expected):
            if inclusive_iou(found, now.box) >= _MIN_IOU:
                return earlier
        elif similarity(earlier) >= _needed_similarity(expected, now):
            unplaced.append(earlier)
    return next(iter(unplaced), None)


def _search(earlier: Sighting, frame: Frame, expected: Box | None) -> Box | None:
    """Where a frame shows the same pixels, which may have moved since."""
    x0, y0, x1, y1 = np.subtract(expected or earlier.box, earlier.box).tolist()
    shift_px = find_shift_px(earlier.box, earlier.frame, frame, ((x0 + x1) // 2, (y0 + y1) // 2))
    return None if shift_px is None else Box(*np.add(earlier.box, shift_px * 2).tolist())


def _needed_similarity(expected: Box | None, now: Sighting) -> float:
    """For an object whose pixels are no longer found, and whose place is `expected`."""
    if expected is None:
        return _ALIKE_ANYWHERE
    if inclusive_iou(expected, Box(0, 0, now.frame.width_px, now.frame.height_px)) == 0:
        return math.inf  # It is probably still there, out of view, so this one is its like.
    x0, y0, x1, y1 = now.box
    apart_px = np.linalg.norm(np.subtract(expected, now.box).reshape(2, 2).mean(0))
    is_nearby = apart_px <= _NEARBY_LENGTHS * max(x1 - x0, y1 - y0)
    return _ALIKE_NEARBY if is_nearby else _ALIKE_ANYWHERE
