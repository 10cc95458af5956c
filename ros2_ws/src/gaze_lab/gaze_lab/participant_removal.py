"""Removal of a study participant from the results and reports of experiments on that study."""

from pathlib import Path

from gaze_core.files.output_folders import lock_folder
from gaze_lab.datasets.coded_study import describe_trials
from gaze_lab.evaluation.results_store import ResultsStore
from gaze_lab.report.csv_export import REPORT_FILES
from gaze_study.storage import Study
from gaze_study.trials import completed_trials


def remove_from_experiment(study: Study, kind: str, folder: Path, participant_id: str) -> None:
    """Remove a participant from a folder whose `kind` is "results" or "report".

    A report mixes all participants, so its files are deleted. `askgaze report` writes them again.
    """
    if kind == "results":
        others = [t for t in completed_trials(study) if t.participant.id != participant_id]
        with lock_folder(folder, "evaluate"):
            ResultsStore(folder).forget(
                lambda name: name.startswith(f"{participant_id}/"),
                lambda dataset: describe_trials(others, dataset.get("coder", "")),
            )
    for report_file in REPORT_FILES:
        (folder / report_file).unlink(missing_ok=True)
