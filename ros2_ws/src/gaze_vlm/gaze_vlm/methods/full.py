"""`full`: the whole frame, ignoring gaze. This is the full-image baseline of GazeVLM's Table 1."""

from collections.abc import Hashable

from gaze_core.records import Query
from gaze_vlm.methods.base import Method


class FullFrameMethod(Method):
    """Selects no regions, and so shows the primary keyframe as one view."""

    needs_gaze = False
    works_ahead_of_words = True

    def views_key(self, query: Query) -> Hashable:
        return query.keyframe.frame.stamp_ns
