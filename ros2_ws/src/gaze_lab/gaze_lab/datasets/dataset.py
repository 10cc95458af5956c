"""What every dataset offers."""

from typing import Protocol

from gaze_core.scoring.ground_truth import AnnotatedRecording
from gaze_sim.wearer.settings import WearerSettings


class Dataset(Protocol):
    gaze_source: str
    """Where its gaze comes from, in words, for reports."""

    def names(self) -> list[str]: ...

    def take(self, name: str, wearer: WearerSettings) -> AnnotatedRecording:
        """Only a simulated dataset heeds `wearer`."""
        ...
