"""Removal of a study participant from the results and reports of experiments on that study."""

from pathlib import Path

from gaze_core.files.output_folders import lock_folder
from gaze_lab.evaluation.results_store import ResultsStore
from gaze_lab.report.csv_export import REPORT_FILES


def remove_from_experiment(kind: str, folder: Path, participant_id: str) -> None:
    """Remove a participant from a folder whose `kind` is "results" or "report".

    A report mixes all participants, so its files are deleted. `askgaze report` writes them again.
    """
    if kind == "results":
        with lock_folder(folder, "evaluate"):
            ResultsStore(folder).forget(lambda name: name.startswith(f"{participant_id}/"))
    for report_file in REPORT_FILES:
        (folder / report_file).unlink(missing_ok=True)
