"""A replay's `--out` folder, beyond its answers: the analysis, its edits, the tables and the page.

`page/` holds what the tables and `index.html` are made from, so both can be made again.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from askgaze.replay.standalone_page import write_page
from askgaze.replay.utterances import read_utterances
from askgaze.results_folder import ResultsFolder
from gaze_core.errors import InputError, writing
from gaze_core.files.json_files import as_input_error
from gaze_core.files.jsonl import JsonObject, read_rows, replace_rows
from gaze_core.files.output_folders import make_private_folder, private_file
from gaze_core.files.spreadsheets import write_csv
from gaze_core.files.text import require_file
from gaze_lab.looks.analysis import Analysis
from gaze_lab.looks.edits import apply_edits
from gaze_lab.looks.tables import COLUMNS, find_looks, make_tables
from gaze_tracker.recordings.discovery import PAGE_FOLDER, PAGE_MARK, REPLAY_OUTPUTS

PAGE_FILE, VIDEO_FILE = "index.html", f"{PAGE_FOLDER}/video.mp4"


def refuse_other_files(out: Path) -> None:
    """Raise `InputError` if a replay would overwrite what it did not write."""
    taken = [name for name in REPLAY_OUTPUTS if (out / name).exists()]
    if taken and not (out / PAGE_MARK).exists():
        raise InputError(f"{out}: its {taken[0]} is not from a replay. Choose another --out.")


def claim_folder(out: Path, recordings: Iterable[str]) -> None:
    """Call this before writing, so that `askgaze forget` finds an unfinished run too."""
    results = ResultsFolder(str(out), append=True, recordings=recordings)
    for name in REPLAY_OUTPUTS:
        results.path(name)
    with writing(out):
        make_private_folder(out / PAGE_FOLDER)
        private_file(out / PAGE_MARK)


class ReplayFolder:
    """The folder of one recording."""

    def __init__(self, path: Path) -> None:
        self.path, self.analysis_file = path, path / PAGE_FOLDER / "analysis.json"
        self._edits_file = path / PAGE_FOLDER / "edits.jsonl"

    def analysis(self) -> Analysis:
        """As it was made, without the edits."""
        require_file(self.analysis_file)
        return _read_analysis(self.analysis_file, self.analysis_file.stat().st_mtime_ns)

    def edits(self) -> list[JsonObject]:
        return list(read_rows(self._edits_file))

    def save_edits(self, edits: list[JsonObject]) -> None:
        """The tables and the page follow. A bad edit raises `InputError`, and changes nothing."""
        apply_edits(self.analysis(), edits)
        with writing(self._edits_file):
            replace_rows(self._edits_file, edits)
        self.write()

    def write(self) -> None:
        """Write the tables and the page."""
        tables, page = self.contents()
        for name, rows in tables.items():
            write_csv(self.path / f"{name}.csv", rows, COLUMNS[name])
        write_page(self.path / PAGE_FILE, "replay.html", page)

    def contents(self) -> tuple[dict[str, list[JsonObject]], JsonObject]:
        """The tables' rows, and what the page shows."""
        analysis, edits = self.analysis(), self.edits()
        with as_input_error(self._edits_file):
            analysis = apply_edits(analysis, edits)
        utterances, questions = read_utterances(self.path, analysis), defaultdict(list)
        for each in utterances:
            questions[each["object_id"]].append(each["id"])
        looks = find_looks(analysis)
        tables = make_tables(analysis, looks, questions)
        pictures = {each.id: each.picture for each in analysis.objects}
        return tables, {
            "title": analysis.recording,
            "duration_s": analysis.duration_s,
            "size_px": analysis.size_px,
            "video": VIDEO_FILE if analysis.size_px else "",
            "faults": analysis.faults,
            "fixations": len(analysis.fixations),
            "objects": [o | {"picture": pictures.get(o["object_id"])} for o in tables["objects"]],
            "looks": looks,
            "utterances": utterances,
            "scene": analysis.scene,
            "edits": len(edits),
        }


@lru_cache(1)
def _read_analysis(path: Path, _modified_ns: int) -> Analysis:
    return Analysis.read(path)
