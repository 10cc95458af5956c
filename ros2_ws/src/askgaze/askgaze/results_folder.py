"""The `--out` folder: answers.jsonl, and each question's overlay, views and spoken answer."""

import json
import re
import sys
from itertools import count
from pathlib import Path

from askgaze.answers_json import answer_json
from gaze_core import images
from gaze_core.errors import writing
from gaze_core.records import Answer, Failure, Query, Status
from gaze_tracker.recordings.media_writers import write_wav
from gaze_vlm import overlay

ANSWERS_FILE = "answers.jsonl"
_OUR_FILES = re.compile(r"answers\.jsonl|q\d+(-view\d+)?\.(jpg|png|wav)")


class ResultsFolder:
    """Saves answers in `out`, or nowhere if that is empty.

    An earlier run's results are moved into a subfolder, unless `append` continues that run.
    """

    def __init__(self, out: str, append: bool = False) -> None:
        self._folder = Path(out) if out else None
        if self._folder:
            with writing(self._folder):
                self._folder.mkdir(parents=True, exist_ok=True)
                if not append:
                    _archive_earlier_results(self._folder)
                (self._folder / ANSWERS_FILE).touch()

    def add_answer(self, answer: Answer) -> None:
        if self._folder:
            with writing(self._folder), (self._folder / ANSWERS_FILE).open("a") as file:
                file.write(answer_json(answer) + "\n")
                if speech := answer.speech:
                    path = self._folder / f"{Path(answer.query_id).name}.wav"
                    write_wav(path, speech.samples, speech.rate_hz)

    def add_images(self, query: Query, answer: Answer) -> None:
        if not self._folder or not query.keyframes or answer.failure is Failure.BAD_QUERY:
            return
        name = Path(query.id).name
        jpeg = images.frame_from_rgb(0, overlay.draw_question_overlay(query, answer)).data
        with writing(self._folder):
            (self._folder / f"{name}.jpg").write_bytes(jpeg)
            for number, view in enumerate(answer.views, 1):
                (self._folder / f"{name}-view{number}.png").write_bytes(view)


def print_summary(out: str) -> int:
    """Say how many questions were answered, and return the exit status: 1 if any failed."""
    lines = Path(out, ANSWERS_FILE).read_text().splitlines()
    statuses = [json.loads(line)["status"] for line in lines]
    summary = f"Answered {statuses.count(Status.ANSWERED)} of {len(statuses)} questions; see {out}."
    print(summary if statuses else "No question was heard in the recording.", file=sys.stderr)
    return int(Status.FAILED in statuses)


def _archive_earlier_results(folder: Path) -> None:
    earlier = [path for path in folder.iterdir() if _OUR_FILES.fullmatch(path.name)]
    if any(path.stat().st_size for path in earlier):
        archive = next(p for n in count(1) if not (p := folder / f"earlier-{n}").exists())
        archive.mkdir()
        for path in earlier:
            path.rename(archive / path.name)
        print(f"Moved earlier results to {archive}.", file=sys.stderr)
