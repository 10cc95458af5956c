"""Deleting a participant, from the study and from all that askgaze has made of it."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from gaze_core.errors import writing
from gaze_lab.copies import copies_of
from gaze_lab.evaluation.store import Store
from gaze_lab.report.exports import REPORT_FILES
from gaze_lab.resuming import exclusively
from gaze_lab.study.export import study_tables, write_export
from gaze_lab.study.folder import Participant, Study


def forget(study: Study, participant: Participant) -> Iterator[str]:
    """It says what it does. Their own folder goes last, so that it can be run again if cut off."""
    with exclusively(participant.folder, "study"), writing(study.folder):
        yield from _clear_copies(study.folder, study, participant.id)
        for path in sorted(participant.folder.iterdir(), key=lambda each: each.is_file()):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    shutil.rmtree(participant.folder)
    yield f"Deleted {participant.folder}."


def _clear_copies(source: Path, study: Study, name: str) -> Iterator[str]:
    for kind, path in copies_of(source):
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
            with exclusively(path, "evaluate"):
                Store(path).forget(lambda recording: recording.startswith(f"{name}/"))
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
