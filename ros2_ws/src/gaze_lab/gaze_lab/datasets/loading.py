"""From a dataset's settings to its reader."""

from functools import lru_cache
from pathlib import Path

from gaze_core.errors import InputError
from gaze_core.settings import Value
from gaze_lab.datasets.coded_study import CodedStudy
from gaze_lab.datasets.dataset import Dataset
from gaze_lab.datasets.localized_narratives import Narratives, VideoNarratives
from gaze_lab.datasets.recording_folder import Recordings
from gaze_lab.datasets.settings import DatasetSettings
from gaze_lab.datasets.simulated_coco import SimulatedCoco
from gaze_lab.datasets.synthesized_test_split import Synthesized
from gaze_lab.datasets.voila_coco import Voila


@lru_cache(1)
def open_dataset(settings: DatasetSettings, reading: tuple[tuple[str, Value], ...] = ()) -> Dataset:
    """`reading` holds the settings with which a folder's recordings are opened and heard."""
    path = Path(settings.path).expanduser()
    if not settings.path or not path.exists():
        raise InputError(f"{settings.path or 'The dataset'}: no such folder. Give --data DIR.")
    match settings.kind:
        case "coco":
            return SimulatedCoco(path, settings)
        case "study":
            return CodedStudy(path, settings.coder)
        case "recordings":
            return Recordings(path, dict(reading))
        case "voila":
            return Voila(path, settings.wording)
        case "synthesized":
            return Synthesized(path, settings.wording)
        case "narratives":
            return Narratives(path)
        case _:
            return VideoNarratives(path, Path(settings.boxes) if settings.boxes else None)
