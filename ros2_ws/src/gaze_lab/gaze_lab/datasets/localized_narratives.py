"""Localized Narratives and their video kind: people describe a picture, pointing with a mouse.

They hold no questions. Each noun becomes one: "What is this?", with "this" falling where the noun
was said, so that the real timing between word and pointer is kept.
"""

import math
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

from gaze_core import images
from gaze_core.clock import to_ns
from gaze_core.errors import InputError
from gaze_core.files.json_files import as_input_error, index_json_lines, read_json_line_at
from gaze_core.records import Box, Frame, GazeSample, Utterance, Word
from gaze_core.scoring.ground_truth import AnnotatedRecording, GroundTruth, TargetOutlines
from gaze_core.scoring.object_names import first_named_category
from gaze_lab.datasets.still_recording import StillRecording, evenly_sampled
from gaze_sim.wearer.settings import WearerSettings
from gaze_tracker.recordings.tables import read_table

_WORD_NS, _BEFORE_NS, _AFTER_NS = to_ns(0.25), to_ns(3), to_ns(0.2)
_MS_NS = 1_000_000
_BOX_COLUMNS = ("vidln_id", "actor", "character", "keyframe", "x0", "y0", "x1", "y1")


class Narratives:
    """Pont-Tuset et al. (2020): `*.jsonl` beside `images/`. Its nouns are COCO's categories."""

    gaze_source = "Gaze is mouse traces from Localized Narratives."

    def __init__(self, folder: Path) -> None:
        self._folder, self._nouns = folder, {}
        for path in listings(folder, "*.jsonl"):
            for offset, entry in index_json_lines(path):
                with as_input_error(path):
                    for index, word in enumerate(entry["timed_caption"]):
                        if first_named_category(word["utterance"]):
                            name = f"{entry['image_id']}-{entry['annotator_id']}-{index}"
                            self._nouns[name] = path, offset, index

    def names(self) -> list[str]:
        return list(self._nouns)

    def take(self, name: str, wearer: WearerSettings) -> AnnotatedRecording:
        path, offset, index = self._nouns[name]
        with as_input_error(f"{path}, noun {name}"):
            entry = read_json_line_at(path, offset)
            word, image_id = entry["timed_caption"][index], str(entry["image_id"])
            moves = [GazeSample(to_ns(p["t"]), p["x"], p["y"]) for s in entry["traces"] for p in s]
            stems = (image_id, image_id.zfill(12))
            picture = _picture([self._folder / "images" / stem for stem in stems])
            category = first_named_category(word["utterance"]) or ""
            truth = GroundTruth("object", category, f"It is a {category}.", entry["caption"])
            when_ns = to_ns(word["start_time"]), to_ns(word["end_time"])
            return _take(image_id, picture, moves, when_ns, truth)


class VideoNarratives:
    """Voigtlaender et al. (2023): `vidlns/*.jsonl` beside `frames/DATASET/VIDEO/`.

    A noun is asked about on the keyframe that was pointed at most while it was said. With a table
    of boxes, only its nouns are asked about, on its keyframes, and regions can be scored.
    """

    gaze_source = "Gaze is mouse traces from Video Localized Narratives."

    def __init__(self, folder: Path, boxes: Path | None) -> None:
        self._folder, self._nouns = folder, {}
        self._boxes = _read_boxes(boxes) if boxes else {}
        for path in listings(folder, "vidlns/*.jsonl"):
            for offset, entry in index_json_lines(path):
                with as_input_error(path):
                    if frames_of(folder, entry).is_dir():
                        for actor, narrative in enumerate(entry["actor_narratives"]):
                            for span in narrative["noun_segments"]:
                                name = f"{entry['vidln_id']}-{actor}-{span[0]}"
                                wanted = not boxes or name in self._boxes
                                if wanted and said_ns(narrative, span):
                                    self._nouns[name] = path, offset, actor, span

    def names(self) -> list[str]:
        return list(self._nouns)

    def take(self, name: str, wearer: WearerSettings) -> AnnotatedRecording:
        path, offset, actor, span = self._nouns[name]
        with as_input_error(f"{path}, noun {name}"):
            entry = read_json_line_at(path, offset)
            narrative = entry["actor_narratives"][actor]
            when_ns = said_ns(narrative, span)
            assert when_ns
            moves = mouse_moves(narrative)
            nearest = sorted(moves, key=lambda m: abs(m[0].stamp_ns - sum(when_ns) // 2))[:20]
            keyframe, box = self._boxes.get(name) or (
                Counter(index for _, index in nearest).most_common()[0][0], None
            )  # fmt: skip
            picture = keyframe_picture(self._folder, entry, keyframe)
            noun = narrative["caption"][span[0] : span[1]]
            truth = GroundTruth("words", noun.split()[-1], noun, narrative["caption"])
            if box:
                size = (picture.width_px, picture.height_px) * 2
                in_pixels = Box(*(round(v * side) for v, side in zip(box, size, strict=True)))
                truth = replace(truth, targets=TargetOutlines.from_box(in_pixels))
            on_it = [replace(move, valid=index == keyframe) for move, index in moves]
            return _take(entry["video_id"], picture, on_it, when_ns, truth)


def frames_of(folder: Path, video: Any) -> Path:
    return Path(folder, "frames", video["dataset_id"], video["video_id"])


def keyframe_picture(folder: Path, video: Any, index: int) -> Frame:
    return _picture([frames_of(folder, video) / video["keyframe_names"][index]])


def mouse_moves(narrative: Any) -> list[tuple[GazeSample, int]]:
    """Each with the keyframe that it was on. Stamps count from the recording's start."""
    zero_ms = narrative["recording_start_time_ms_since_epoch"]
    return [
        (GazeSample((p["time_ms_since_epoch"] - zero_ms) * _MS_NS, p["x"], p["y"]), p["kf_idx"])
        for stroke in narrative["traces"]
        for p in stroke
    ]


def _take(
    group: str,
    picture: Frame,
    moves: list[GazeSample],
    when_ns: tuple[int, int],
    truth: GroundTruth,
) -> AnnotatedRecording:
    edges_ns = [when_ns[0] - 2 * _WORD_NS, when_ns[0] - _WORD_NS, *when_ns]
    words = tuple(map(Word, ("What", "is", "this?"), edges_ns, edges_ns[1:]))
    asked = Utterance(edges_ns[0], edges_ns[-1], "What is this?", words)
    span_ns = asked.start_ns - _BEFORE_NS, asked.end_ns + _AFTER_NS
    recording = StillRecording(picture, evenly_sampled(moves, *span_ns), *span_ns)
    return AnnotatedRecording(group, recording, ((asked, truth),))


def said_ns(narrative: Any, span: list[int]) -> tuple[int, int] | None:
    words = [
        word
        for word in narrative["time_alignment"]
        if word["referenced_word_start_idx"] < span[1] and word["referenced_word_end_idx"] > span[0]
    ]
    return (words[0]["start_ms"] * _MS_NS, words[-1]["end_ms"] * _MS_NS) if words else None


def _picture(stems: list[Path]) -> Frame:
    paths = [stem.with_name(stem.name + suffix) for stem in stems for suffix in (".jpg", ".png")]
    return images.read_photograph(next(filter(Path.exists, paths), paths[0]))


def listings(folder: Path, pattern: str) -> list[Path]:
    if not (found := sorted(folder.glob(pattern))):
        raise InputError(f"{folder}: it holds no {pattern}.")
    return found


def _read_boxes(path: Path) -> dict[str, tuple[int, list[float]]]:
    _, rows = read_table(path, set(_BOX_COLUMNS).issubset, ", ".join(_BOX_COLUMNS))
    boxes = {}
    for row in rows:
        video, actor, character, keyframe, x0, y0, x1, y1 = numbers = [
            *map(row.number, _BOX_COLUMNS)
        ]
        if not (all(map(math.isfinite, numbers)) and 0 <= x0 < x1 <= 1 and 0 <= y0 < y1 <= 1):
            raise InputError(f"{row.where}: every cell is needed, and the box as fractions.")
        boxes[f"{video:.0f}-{actor:.0f}-{character:.0f}"] = int(keyframe), [x0, y0, x1, y1]
    return boxes
