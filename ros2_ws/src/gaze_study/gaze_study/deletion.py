"""Deletion of a participant from a study, and from every copy of its data that askgaze made."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from gaze_core.errors import writing
from gaze_core.files.output_folders import lock_folder
from gaze_study.copy_log import logged_copies
from gaze_study.export import study_tables, write_export
from gaze_study.storage import Participant, Study

ExperimentCleaner = Callable[[str, Path, str], None]
"""Removes a participant from an experiment's output, whose format this package does not know.

The arguments are the kind of copy ("results" or "report"), its folder, and the participant's id.
"""


def forget(
    study: Study, participant: Participant, clean_experiment: ExperimentCleaner
) -> Iterator[str]:
    """Delete the participant's data, yielding a progress message for each location.

    The journal is deleted last, so an interrupted deletion can be run again.
    """
    with lock_folder(participant.folder, "study"), writing(study.folder):
        yield from _delete_from_copies(study.folder, study, participant.id, clean_experiment)
        for path in sorted(participant.folder.iterdir(), key=Path.is_file):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
    shutil.rmtree(participant.folder)
    yield f"Deleted {participant.folder}."


def _delete_from_copies(
    source: Path, study: Study, participant_id: str, clean_experiment: ExperimentCleaner
) -> Iterator[str]:
    for kind, path, original in logged_copies(source):
        if original:
            yield (
                f"{path} was made from {original}, so it was left alone. "
                f"{participant_id} is still in both."
            )
            continue
        if not path.exists():
            yield f"{path} is gone. If it was moved, delete {participant_id} from it yourself."
            continue
        if kind == "sheet":
            yield (
                f"{path} may hold people's ratings, so it was left alone. "
                f"Delete {participant_id} from it and its pictures yourself."
            )
            continue
        if kind == "export":
            write_export(study_tables(study, without=participant_id), path)
        elif kind == "videos":
            _delete_trial_videos(path / participant_id)
        elif kind in ("results", "report"):
            clean_experiment(kind, path, participant_id)
        if kind == "results":  # A results folder logs its own reports and rating sheets.
            yield from _delete_from_copies(path, study, participant_id, clean_experiment)
        yield f"Deleted from {path}."


def _delete_trial_videos(folder: Path) -> None:
    for path in folder.glob("*trial-*.mp4"):
        path.unlink()
    with suppress(OSError):  # The folder stays if the user has put other files in it.
        folder.rmdir()
