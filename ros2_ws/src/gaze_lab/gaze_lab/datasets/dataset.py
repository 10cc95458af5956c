"""What every dataset offers."""

from typing import Protocol

from gaze_lab.simulation.settings import WearerSettings
from gaze_lab.truth import Take


class Dataset(Protocol):
    gaze_source: str
    """Where its gaze comes from, in words, for reports."""

    def names(self) -> list[str]: ...

    def take(self, name: str, wearer: WearerSettings) -> Take:
        """Only a simulated dataset heeds `wearer`."""
        ...
