"""Online fixation detection: gaze samples in, fixations out."""

from gaze_tracker.fixations.detector import FixationDetector, FixationSettings, detect_fixations

__all__ = ["FixationDetector", "FixationSettings", "detect_fixations"]
