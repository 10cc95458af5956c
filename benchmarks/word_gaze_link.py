"""Compares the simulated wearer's gaze before "this" with real speakers' gaze before a noun.

The folder is `didec/`. Its fixations have no times, so both are counted in fixations. A fixation is
on the object if it is inside the box of any object of that category. Only the training split is
used to fit the `didec` profile; the table is for the test split.
"""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from askgaze.configuration import CONFIG_FOLDER
from benchmarks.result_files import parse_data_folder, print_table
from gaze_core.camera import camera_for
from gaze_core.settings import read_settings
from gaze_core.settings.geometry import CameraSettings
from gaze_sim.coco import CocoDataset, split_of
from gaze_sim.wearer.recording import GAZE_HZ
from gaze_sim.wearer.scanpath import simulate_scanpath
from gaze_sim.wearer.settings import WearerSettings
from gaze_sim.wearer.speech_timing import NAMING_QUESTIONS, simulate_speech

LAGS = (-3, -2, -1, 0, 1)
"""Fixations counted from the word's start: -1 is the last one that began before it."""
_REPEATS = 4

Mention = tuple[list[bool], int]
"""Whether each fixation is on the object, and the index of the first one after the word's start."""


def real_mentions(folder: Path, split: str) -> Iterator[Mention]:
    nouns = json.loads((folder / "nouns.json").read_text())
    annotations = json.loads((folder / "instances.json").read_text())["annotations"]
    categories = {each["id"]: each["category_id"] for each in annotations}
    shown = {(each["image_id"], each["category_id"]) for each in annotations}
    for line in map(json.loads, (folder / "descriptions.jsonl").read_text().splitlines()):
        fixations = [fixation for word in line["words"] for fixation in word["fixations"]]
        ends = np.cumsum([len(word["fixations"]) for word in line["words"]]).tolist()
        for word, end in zip(line["words"], ends, strict=True):
            category = nouns.get(word["word"])
            if split_of(line["image_id"]) == split and (line["image_id"], category) in shown:
                yield [category in map(categories.get, each) for each in fixations], end


def simulated_mentions(folder: Path, split: str, settings: WearerSettings) -> Iterator[Mention]:
    rng = np.random.default_rng(0)
    for photograph, target in CocoDataset(folder).targets(split) * _REPEATS:
        speech = simulate_speech(str(rng.choice(NAMING_QUESTIONS)), 0, rng)
        times_s = np.arange(0, speech.end_s + 1, 1 / GAZE_HZ)
        camera = camera_for(CameraSettings(), photograph.width_px, photograph.height_px)
        gaze = simulate_scanpath(photograph, [target], speech, times_s, camera, settings, rng)
        is_still = np.r_[False, (np.diff(gaze, axis=0) == 0).all(1)]
        starts = np.flatnonzero(is_still[1:] & ~is_still[:-1])
        points_px = gaze[starts] * (photograph.width_px, photograph.height_px)
        same_kind = (
            np.vstack(o.outlines) for o in photograph.objects if o.category == target.category
        )
        in_box = [((points_px >= c.min(0)) & (points_px <= c.max(0))).all(1) for c in same_kind]
        yield (
            np.any(in_box, 0).tolist(),
            int(np.searchsorted(times_s[starts], speech.pointing_onsets_s[0])),
        )


def on_object_percent(mentions: list[Mention]) -> list[int]:
    """For each of `LAGS`, and then for any of the three fixations before the word."""
    columns = [[on[at + lag] for on, at in mentions if 0 <= at + lag < len(on)] for lag in LAGS]
    columns.append([any(on[max(0, at - 3) : at]) for on, at in mentions if at])
    return [round(100 * np.mean(column)) for column in columns]


def main() -> None:
    folder = parse_data_folder(__doc__)
    profile = WearerSettings.pick(read_settings(CONFIG_FOLDER / "didec.yaml", [WearerSettings]))
    sources = {
        "real speakers": list(real_mentions(folder, "test")),
        "simulated, default": list(simulated_mentions(folder, "test", WearerSettings())),
        "simulated, didec": list(simulated_mentions(folder, "test", profile)),
    }
    header = ["Gaze", "Mentions", *(f"{lag:+d}" for lag in LAGS), "Any of the last three"]
    print_table(
        header, [[name, len(each), *on_object_percent(each)] for name, each in sources.items()]
    )


if __name__ == "__main__":
    main()
