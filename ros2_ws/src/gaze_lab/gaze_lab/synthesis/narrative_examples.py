"""Examples from Video Localized Narratives, by the three steps of GLARIFY's section 4.1."""

import sys
import zlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from gaze_core.files.json_files import as_input_error, index_json_lines, read_json_line_at
from gaze_core.records import Frame
from gaze_lab.datasets.localized_narratives import frames_of, keyframe_picture, listings
from gaze_lab.synthesis.narration import Narration
from gaze_lab.synthesis.question_writer import KINDS, Writer
from gaze_lab.synthesis.settings import SynthesisSettings, WriterSettings
from gaze_lab.synthesis.trace_noise import Look, clean_looks, with_noise
from gaze_lab.synthesis.training_set import Example, Shown, split_by_group, store_frames
from gaze_vlm.glarify.gaze_views import GazeView

_STEPS = _WANTED, _WRITTEN, _NOISY, _REASONED = (
    "Wanted, three an actor",
    "With a valid question and answer",
    "With noise added",
    "With valid reasoning",
)


def narrative_examples(
    source: Path, folder: Path, settings: SynthesisSettings, writing: WriterSettings
) -> tuple[list[Example], dict[str, Any]]:
    """The examples, and what to say of them."""
    writer, videos, without_frames = Writer(writing, folder), [], 0
    for path in listings(source, "vidlns/*.jsonl"):
        for offset, entry in index_json_lines(path):
            with as_input_error(path):
                if frames_of(source, entry).is_dir():
                    videos.append((path, offset))
                else:
                    without_frames += 1
    if without_frames:
        print(f"{without_frames} videos have no frames, and are left out.", file=sys.stderr)

    def work(video: tuple[Path, int]) -> _Video:
        return _Video(source, *video, folder, settings).written_by(writer)

    pool = ThreadPoolExecutor(writing.writer_requests if writing.writer_url else 1)
    try:
        done = list(tqdm(pool.map(work, videos), "Videos", len(videos), mininterval=1))
    finally:
        pool.shutdown(cancel_futures=True)
    examples = [example for video in done for example in video.examples]
    return examples, {
        "source": "Video Localized Narratives (Voigtlaender et al., 2023).",
        "gaze": "Gaze is mouse traces, with noise added.",
        "labels": "Questions, answers and reasoning are model-labelled, "
        f"by {writing.writer_model}, from people's narrations. It did not see the frames.",
        "videos": {"used": len(videos), "without_frames": without_frames},
        "noise": dict(Counter(example.noise for example in examples)),
        "survival": {step: sum(video.counts[step] for video in done) for step in _STEPS},
    }


class _Video:
    def __init__(
        self, source: Path, path: Path, offset: int, folder: Path, settings: SynthesisSettings
    ) -> None:
        self._source, self._folder, self._settings = source, folder, settings
        self._path, self._offset = path, offset
        self.examples: list[Example] = []
        self.counts: Counter[str] = Counter()

    def written_by(self, writer: Writer) -> "_Video":
        entry = read_json_line_at(self._path, self._offset)
        with as_input_error(f"{self._path}, video {entry['video_id']}"):
            name, group = f"{entry['dataset_id']}-{entry['vidln_id']}", str(entry["video_id"])
            narrations = [Narration(each) for each in entry["actor_narratives"]]
            picture = cache(lambda index: keyframe_picture(self._source, entry, index))
            for number, narration in enumerate(narrations):
                others = [each for each in narrations if each is not narration]
                for kind in () if narration.is_background else KINDS:
                    frames = {index: picture(index) for index in narration.keyframes}
                    self._add(
                        f"{name}-{number}-{kind}", group, kind, narration, others, frames, writer
                    )
        return self

    def _add(
        self,
        name: str,
        group: str,
        kind: str,
        narration: Narration,
        others: list[Narration],
        frames: dict[int, Frame],
        writer: Writer,
    ) -> None:
        self.counts[_WANTED] += 1
        phrases = narration.phrases()
        told = [narration.words(each) for each in phrases]
        if not (pair := writer.question(kind, narration.actor, told, [o.caption for o in others])):
            return
        self.counts[_WRITTEN] += 1

        first, last = (phrases[int(pair[end]) - 1] for end in ("first_phrase", "last_phrase"))
        clean = clean_looks(narration, (first[0], last[1]))
        chance = np.random.default_rng([self._settings.synthesis_seed, zlib.crc32(name.encode())])
        if not (noised := with_noise(clean, narration, others, chance)):
            return
        self.counts[_NOISY] += 1

        noise, noisy = noised
        gaze = {f"keyframe {n}": noisy[index].on for n, index in enumerate(frames, 1)}
        case = {"question": pair["indirect"], "gaze": gaze, "narration": narration.caption}
        if not (
            reasoning := writer.reasoning(case | {"answer": pair["answer"]}, noise == "temporal")
        ):
            return
        self.counts[_REASONED] += 1

        def shown(looks: dict[int, Look]) -> list[Shown]:
            traces = (looks[i].trace if i in looks else np.zeros((0, 3)) for i in frames)
            return store_frames(map(GazeView, frames.values(), traces), self._folder)

        split = split_by_group(group, self._settings.held_back)
        wordings = pair["indirect"], pair["direct"]
        self.examples.append(
            Example(name, group, split, kind, noise, *wordings, reasoning, pair["answer"],
                    shown(clean), shown(noisy))
        )  # fmt: skip
