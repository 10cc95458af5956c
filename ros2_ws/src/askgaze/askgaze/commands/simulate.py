"""`askgaze simulate`: write recordings of a simulated wearer who asks about COCO photographs."""

import shutil
import sys
from argparse import Namespace
from pathlib import Path

from tqdm import tqdm

from gaze_core.errors import InputError
from gaze_core.settings import Values
from gaze_lab.datasets.recording_folder import write_annotated_recording
from gaze_lab.datasets.settings import SimulatedQuestionSettings
from gaze_lab.datasets.simulated_coco import SimulatedCoco
from gaze_sim.wearer.settings import WearerSettings


def run(values: Values, arguments: Namespace) -> int:
    dataset = SimulatedCoco(Path(arguments.coco), SimulatedQuestionSettings.pick(values))
    out = Path(arguments.folder)
    if existing := [name for name in dataset.names() if (out / name).exists()]:
        raise InputError(
            f"{out / existing[0]} exists, and is never overwritten. Choose a new --out."
        )
    partial = out / ".partial"
    try:
        for name in tqdm(dataset.names(), "Recordings", mininterval=1):
            shutil.rmtree(partial, ignore_errors=True)
            write_annotated_recording(dataset.load(name, WearerSettings.pick(values)), partial)
            print(partial.rename(out / name))
    except OSError as error:
        raise InputError(f"{out}: cannot write recordings there: {error.strerror}.") from None
    print(f"Replay one with: askgaze replay {out / name} --out results", file=sys.stderr)
    return 0
