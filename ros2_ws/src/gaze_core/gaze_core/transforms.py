"""A tf2 tree: the transforms of `/tf` and `/tf_static`, looked up at a stamp.

It serves live graphs and bags alike. tf2's own buffer needs a ROS installation, which reading a
bag does not, so this follows tf2's rules and is tested against it.
"""

from bisect import bisect_left, insort
from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from gaze_core.clock import to_ns, to_s
from gaze_core.errors import InputError
from gaze_core.messages.from_messages import stamp_ns as stamp_of

Transform = NDArray[np.float64]
"""A 4 × 4 homogeneous matrix."""
_Sample = tuple[int, str, tuple[float, ...]]
"""A stamp, the parent frame, and the translation followed by the quaternion."""
_STAMP = itemgetter(0)


class NoTransformError(InputError):
    """The two frames are not in one tree."""


class NoTransformAtStampError(NoTransformError):
    """The frames are connected, but a moving link has no samples on both sides of the stamp."""


@dataclass
class _Link:
    is_static: bool
    samples: list[_Sample] = field(default_factory=list)

    def sample_near(self, stamp_ns: int) -> int:
        return min(bisect_left(self.samples, stamp_ns, key=_STAMP), len(self.samples) - 1)


class TransformTree:
    """Keeps `history_s` of each moving link, or all of it if that is None."""

    def __init__(self, history_s: float | None = None) -> None:
        self._history_ns = None if history_s is None else to_ns(history_s)
        self._links: dict[str, _Link] = {}

    def add(self, transforms: Iterable[Any], is_static: bool) -> None:
        """Add `TransformStamped` messages. As in tf2, one that is not valid is ignored."""
        for message in transforms:
            t, q = message.transform.translation, message.transform.rotation
            values = t.x, t.y, t.z, q.x, q.y, q.z, q.w
            if not (np.isfinite(values).all() and any(values[3:])):
                continue
            sample = stamp_of(message.header.stamp), message.header.frame_id.lstrip("/"), values
            link = self._links.get(child := message.child_frame_id.lstrip("/"))
            if is_static or not link or link.is_static or self._has_stepped_back(link, sample[0]):
                link = self._links[child] = _Link(is_static)
            insort(link.samples, sample, key=_STAMP)
            if self._history_ns is not None:
                del link.samples[: link.sample_near(link.samples[-1][0] - self._history_ns)]

    def lookup(self, target: str, source: str, stamp_ns: int) -> Transform:
        """The matrix that takes points in `source` to `target`, or `NoTransformError`."""
        up, down = (self._ancestors(name.lstrip("/"), stamp_ns) for name in (source, target))
        if (common := next((name for name in up if name in down), None)) is None:
            raise NoTransformError(f"No transform links '{source}' to '{target}'.")
        to_common = [np.eye(4), np.eye(4)]
        for side, chain in enumerate((up, down)):
            for child in chain[: chain.index(common)]:
                to_common[side] = self._to_parent(child, stamp_ns) @ to_common[side]
        return np.asarray(np.linalg.solve(to_common[1], to_common[0]), np.float64)

    def _has_stepped_back(self, link: _Link, stamp_ns: int) -> bool:
        return self._history_ns is not None and stamp_ns < link.samples[-1][0] - self._history_ns

    def _ancestors(self, frame: str, stamp_ns: int) -> list[str]:
        chain = [frame]
        while link := self._links.get(chain[-1]):
            if (parent := link.samples[link.sample_near(stamp_ns)][1]) in chain:
                break
            chain.append(parent)
        return chain

    def _to_parent(self, child: str, stamp_ns: int) -> Transform:
        link = self._links[child]
        after_ns, _, after = link.samples[index := link.sample_near(stamp_ns)]
        translation, rotation = np.array(after[:3]), Rotation.from_quat(after[3:])
        if not (link.is_static or after_ns == stamp_ns):
            if index == 0 or after_ns < stamp_ns:
                gap_s = abs(to_s(after_ns - stamp_ns))
                raise NoTransformAtStampError(
                    f"The nearest transform of '{child}' is {gap_s:.2f} s from the stamp."
                )
            before_ns, _, before = link.samples[index - 1]
            share = (after_ns - stamp_ns) / (after_ns - before_ns)
            translation += share * (before[:3] - translation)
            turn = (rotation.inv() * Rotation.from_quat(before[3:])).as_rotvec()
            rotation = rotation * Rotation.from_rotvec(share * turn)
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = rotation.as_matrix(), translation
        return matrix
