"""Where answers go: the terminal, and a folder with answers.jsonl and pictures."""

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


def describe(answer: Answer) -> str:
    lines = [f"Q: {answer.question}"]
    if answer.status is Status.ANSWERED:
        first_s, all_s = (answer.timings_ms[stage] / 1000 for stage in ("first_token", "total"))
        lines += [
            f"A: {answer.text}",
            *([f"   Reasoning: {answer.reasoning}"] if answer.reasoning else []),
            f"   {answer.method}, {answer.visual_tokens} visual tokens of {answer.total_tokens}; "
            f"first token in {first_s:.1f} s, whole answer in {all_s:.1f} s",
        ]
    else:
        reason = f" ({answer.failure}): {answer.detail}" if answer.failure else ""
        lines.append(f"A: {answer.status}{reason}")
    lines += [f"   Note: {notice}" for notice in answer.notices]
    return "\n".join(re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", line) for line in lines)


class Results:
    """With a folder, an earlier run's results there move into a subfolder, so none is lost."""

    def __init__(self, out: str, as_json: bool = False, goes_on: bool = False) -> None:
        self._text = answer_json if as_json else describe
        self._folder = Path(out) if out else None
        if self._folder:
            with writing(self._folder):
                self._folder.mkdir(parents=True, exist_ok=True)
                if not goes_on:
                    _set_aside(self._folder)
                (self._folder / ANSWERS_FILE).touch()

    def add(self, answer: Answer) -> None:
        encoding = sys.stdout.encoding
        print(self._text(answer).encode(encoding, "replace").decode(encoding), flush=True)
        if self._folder:
            with writing(self._folder), (self._folder / ANSWERS_FILE).open("a") as file:
                file.write(answer_json(answer) + "\n")
                if speech := answer.speech:
                    path = self._folder / f"{Path(answer.query_id).name}.wav"
                    write_wav(path, speech.samples, speech.rate_hz)

    def add_pictures(self, query: Query, answer: Answer) -> None:
        if not self._folder or not query.keyframes or answer.failure is Failure.BAD_QUERY:
            return
        name = Path(query.id).name
        picture = images.frame_from_rgb(0, overlay.draw_question_overlay(query, answer))
        with writing(self._folder):
            (self._folder / f"{name}.jpg").write_bytes(picture.data)
            for number, view in enumerate(answer.views, 1):
                (self._folder / f"{name}-view{number}.png").write_bytes(view)


def conclude(out: str) -> int:
    """Say how a replay into a folder went, and give its exit status: 1 if a question failed."""
    lines = Path(out, ANSWERS_FILE).read_text().splitlines()
    statuses = [json.loads(line)["status"] for line in lines]
    answered = (
        f"Answered {statuses.count(Status.ANSWERED)} of {len(statuses)} questions; see {out}."
    )
    print(answered if statuses else "No question was heard in the recording.", file=sys.stderr)
    return int(Status.FAILED in statuses)


def _set_aside(folder: Path) -> None:
    earlier = [path for path in folder.iterdir() if _OUR_FILES.fullmatch(path.name)]
    if any(path.stat().st_size for path in earlier):
        aside = next(p for n in count(1) if not (p := folder / f"earlier-{n}").exists())
        aside.mkdir()
        for path in earlier:
            path.rename(aside / path.name)
        print(f"Moved earlier results to {aside}.", file=sys.stderr)
