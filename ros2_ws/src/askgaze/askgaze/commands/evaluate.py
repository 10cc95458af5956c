import sys
from argparse import Namespace
from pathlib import Path

from askgaze.configuration import Values
from gaze_core.errors import InputError
from gaze_lab.evaluation.experiment import read_experiment
from gaze_lab.evaluation.sweep import evaluate
from gaze_lab.report.summary import summarise
from gaze_lab.report.tables import tables

_MOST_WORKERS = 256


def run(values: Values, arguments: Namespace) -> int:
    if not 0 <= arguments.workers <= _MOST_WORKERS:
        raise InputError(
            f"--workers is {arguments.workers}, but must be from 0 to {_MOST_WORKERS}."
        )
    experiment = read_experiment(Path(arguments.experiment), arguments.data)
    results = evaluate(experiment, Path(arguments.folder), arguments.workers, arguments.scheduler)
    print("\n\n".join(table.markdown() for table in tables(summarise(results))))
    rows = [row for outcome in results.outcomes.values() for row in outcome.rows.values()]
    failed = [row for row in rows if row["status"] != "answered"]
    if failed:
        print(
            f"{len(failed)} of {len(rows)} rows failed. The first: {failed[0]['detail']}",
            file=sys.stderr,
        )
    return int(bool(failed))
