"""`full`: the whole frame, ignoring gaze. This is the full-image baseline of GazeVLM's Table 1."""

from gaze_vlm.methods.base import Method


class FullFrameMethod(Method):
    """Selects no regions, and so shows the primary keyframe as one view."""

    needs_gaze = False
