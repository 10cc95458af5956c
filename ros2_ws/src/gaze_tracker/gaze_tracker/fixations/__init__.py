"""Online fixation detection: gaze samples in, fixations out."""

from gaze_tracker.fixations.detector import FixationDetector, detect_fixations

__all__ = ["FixationDetector", "detect_fixations"]
