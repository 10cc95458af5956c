"""VOILA-COCO (Yan et al., 2024): questions about COCO photographs, with a mouse trace for gaze.

The folder holds `voila_anno.json`, and the photographs either in `voila_image.json` or as
`images/000000000139.jpg`. A `captions.json` in COCO's format gives the judge its captions.
"""

import base64
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from typing import Any

from gaze_core import images
from gaze_core.files.json_files import as_input_error, read_json
from gaze_core.records import Frame, GazeSample, Utterance
from gaze_core.scoring.ground_truth import AnnotatedRecording, GroundTruth
from gaze_lab.datasets.still_recording import PERIOD_NS, StillRecording
from gaze_sim.wearer.settings import WearerSettings


class Voila:
    gaze_source = "Gaze is mouse traces from VOILA-COCO."

    def __init__(self, folder: Path, wording: str) -> None:
        self._folder, self._path = folder, folder / "voila_anno.json"
        self._wording = "question" if wording == "direct" else "indirect question"
        with as_input_error(self._path):
            self._entries: dict[str, Any] = dict(read_json(self._path).items())
        self._captions = defaultdict(list)
        if (captions := folder / "captions.json").exists():
            with as_input_error(captions):
                for each in read_json(captions)["annotations"]:
                    self._captions[each["image_id"]].append(each["caption"].strip())

    def names(self) -> list[str]:
        return list(self._entries)

    def take(self, name: str, wearer: WearerSettings) -> AnnotatedRecording:
        """The trace has no times, so its points are spread evenly over the question."""
        with as_input_error(f"{self._path}, entry {name}"):
            entry = self._entries[name]
            number = int(entry["image_ids"][0])
            gaze = [
                GazeSample(i * PERIOD_NS, min(max(point[0], 0), 1), min(max(point[1], 0), 1))
                for i, point in enumerate(entry["trace"])
            ]
            asked = Utterance(0, len(gaze) * PERIOD_NS, str(entry[self._wording]))
            truth = GroundTruth(
                reference=str(entry["answer"]), caption=" ".join(self._captions[number])
            )
            recording = StillRecording(self._photograph(number), gaze, 0, asked.end_ns)
        return AnnotatedRecording(str(number), recording, ((asked, truth),))

    def _photograph(self, number: int) -> Frame:
        if (self._folder / "images").is_dir():
            return images.read_photograph(self._folder / "images" / f"{number:012d}.jpg")
        encoded = self._encoded[f"VL_IMG_{number:012d}"]
        return images.frame_from_compressed(0, base64.urlsafe_b64decode(encoded))

    @cached_property
    def _encoded(self) -> Any:
        return read_json(self._folder / "voila_image.json")
