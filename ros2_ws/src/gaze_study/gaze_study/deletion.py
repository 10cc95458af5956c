"""Deleting a participant, from the study and from all that askgaze has made of it."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from gaze_core.errors import writing
from gaze_core.files.output_folders import lock_folder
from gaze_lab.evaluation.results_store import ResultsStore
from gaze_lab.report.csv_export import REPORT_FILES
from gaze_study.copy_log import logged_copies
from gaze_study.export import study_tables, write_export
from gaze_study.storage import Participant, Study


def forget(study: Study, participant: Participant) -> Iterator[str]:
    """It says what it does. Their own folder goes last, so that it can be run again if cut off."""
    with lock_folder(participant.folder, "study"), writing(study.folder):
        yield from _clear_copies(study.folder, study, participant.id)
        for path in sorted(participant.folder.iterdir(), key=lambda each: each.is_file()):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    shutil.rmtree(participant.folder)
    yield f"Deleted {participant.folder}."


def _clear_copies(source: Path, study: Study, name: str) -> Iterator[str]:
    for kind, path in logged_copies(source):
        if not path.exists():
            yield f"{path} is gone. If it was moved, delete {name} from it yourself."
            continue
        if kind == "sheet":
            yield f"{path} may hold people's ratings, so delete {name} from it and its pictures."
            continue
        if kind == "export":
            write_export(study_tables(study, without=name), path)
        elif kind == "videos":
            _clear_videos(path / name)
        elif kind == "results":
            with lock_folder(path, "evaluate"):
                ResultsStore(path).forget(lambda recording: recording.startswith(f"{name}/"))
            yield from _clear_copies(path, study, name)
        if kind in ("results", "report"):
            for report in REPORT_FILES:
                (path / report).unlink(missing_ok=True)
        yield f"Deleted from {path}."


def _clear_videos(folder: Path) -> None:
    for path in folder.glob("*trial-*.mp4"):
        path.unlink()
    with suppress(OSError):  # The user's own files stay.
        folder.rmdir()
