"""`askgaze synthesize`: build a training set for GLARIFY."""

import sys
from argparse import Namespace
from pathlib import Path

from gaze_core.settings import Values
from gaze_lab.synthesis.synthesize import survival_table, synthesize


def run(values: Values, arguments: Namespace) -> int:
    description = synthesize(Path(arguments.source), Path(arguments.folder), values)
    print(survival_table(description))
    counts = description["examples"]
    print(
        f"{counts['train']} training examples and {counts['test']} test examples. "
        f"Next: askgaze train {arguments.folder} --out DIR",
        file=sys.stderr,
    )
    return 0
