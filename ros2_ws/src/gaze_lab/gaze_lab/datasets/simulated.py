"""COCO photographs through the simulated wearer, made as they are asked for."""

from pathlib import Path

from gaze_core.errors import InputError
from gaze_lab.coco import Coco
from gaze_lab.datasets.settings import DrawSettings
from gaze_lab.simulation.colours import colour_of
from gaze_lab.simulation.settings import WearerSettings
from gaze_lab.simulation.wearer import pixels_of, simulate
from gaze_lab.truth import Take


class Simulated:
    gaze_source = "Gaze, head motion and word times are simulated, over COCO photographs."

    def __init__(self, folder: Path, settings: DrawSettings) -> None:
        coco = Coco(folder)
        targets = coco.targets(settings.split)
        if only := coco.categories_in(settings.categories, "categories"):
            targets = [
                (photograph, thing) for photograph, thing in targets if thing.category in only
            ]
        if settings.asks == "colour":
            targets = [(p, thing) for p, thing in targets if colour_of(p, pixels_of(p), thing)]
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

    def take(self, name: str, wearer: WearerSettings) -> Take:
        photograph, thing, number = self._drawn[name]
        return simulate(photograph, thing, self._asks, number, wearer)
