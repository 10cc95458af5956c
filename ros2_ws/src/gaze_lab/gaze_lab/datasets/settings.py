"""Which dataset, and which part of it."""

from dataclasses import dataclass

from gaze_core.settings import Settings, setting


@dataclass(frozen=True)
class SimulatedQuestionSettings(Settings):
    """Simulated questions"""

    split: str = setting(
        "test", "Which of COCO's photographs to ask about.", choices=("train", "test")
    )
    asks: str = setting(
        "name",
        "To name a thing, describe it, tell its colour, compare two, find one anywhere in the "
        "scene, or read a small label or a large sign.",
        choices=("name", "describe", "colour", "compare", "scene", "read", "sign"),
    )
    categories: str = setting("", "If given, ask only about these categories, with commas.")
    count: int = setting(
        0,
        "How many recordings; 0 for all. COCO's objects repeat, with new gaze.",
        within=(0, 10**6),
    )


@dataclass(frozen=True)
class DatasetSettings(SimulatedQuestionSettings):
    """Dataset"""

    kind: str = setting(
        "coco",
        "Its format. coco is photographs, which the simulated wearer asks about.",
        choices=(
            "coco", "study", "recordings", "voila", "narratives", "video_narratives", "synthesized",
        ),
    )  # fmt: skip
    path: str = setting("", "Its folder.")
    wording: str = setting(
        "indirect",
        "voila, synthesized: which of each question's two wordings.",
        choices=("indirect", "direct"),
    )
    boxes: str = setting("", "video_narratives: a table of the nouns to ask about, with boxes.")
    coder: str = setting("", "study: whose marks alone to use; by default the first by name.")

    @property
    def is_private(self) -> bool:
        """Its people can ask to be deleted, so each copy of their data must be known."""
        return self.kind == "study"
