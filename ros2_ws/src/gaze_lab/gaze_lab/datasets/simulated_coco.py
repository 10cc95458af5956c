"""COCO photographs through the simulated wearer, made as they are asked for."""

from pathlib import Path

from gaze_core.errors import InputError
from gaze_core.scoring.ground_truth import AnnotatedRecording
from gaze_lab.datasets.settings import SimulatedQuestionSettings
from gaze_sim.coco import CocoDataset
from gaze_sim.wearer.colours import dominant_colour
from gaze_sim.wearer.scenarios import load_pixels, simulate_question
from gaze_sim.wearer.settings import WearerSettings


class SimulatedCoco:
    gaze_source = "Gaze, head motion and word times are simulated, over COCO photographs."

    def __init__(self, folder: Path, settings: SimulatedQuestionSettings) -> None:
        coco = CocoDataset(folder)
        targets = coco.targets(settings.split)
        if only := coco.parse_categories(settings.categories, "categories"):
            targets = [
                (photograph, thing) for photograph, thing in targets if thing.category in only
            ]
        if settings.asks == "colour":
            targets = [
                (p, thing) for p, thing in targets if dominant_colour(p, load_pixels(p), thing)
            ]
        if not targets:
            raise InputError(
                f"{folder}: no photograph of the {settings.split} split shows two kinds of thing, "
                "one of which covers 1 to 30% of it."
            )
        self._asks = settings.asks
        self._drawn = {}
        for index in range(settings.count or len(targets)):
            number, place = divmod(index, len(targets))
            photograph, thing = targets[place]
            self._drawn[f"{photograph.id}-{thing.id}-{number}"] = photograph, thing, number

    def names(self) -> list[str]:
        return list(self._drawn)

    def take(self, name: str, wearer: WearerSettings) -> AnnotatedRecording:
        photograph, thing, number = self._drawn[name]
        return simulate_question(photograph, thing, self._asks, number, wearer)
