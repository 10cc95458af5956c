"""One actor's narration in Video Localized Narratives, with its phrases and mouse traces."""

import re
from itertools import pairwise
from typing import Any

import numpy as np

from gaze_lab.datasets.localized_narratives import mouse_samples, spoken_interval_ns
from gaze_vlm.glarify.gaze_views import GazeTrace

Span = tuple[int, int]
"""Start and end offsets in a caption, in characters."""

_PHRASE_END = re.compile(r"(?<=[,.;])\s+|\s+(?=(?:and|then|while|is|are)\s)")
_MIN_PHRASE_WORDS = 2


class Narration:
    """Wraps one entry of a video's `actor_narratives`."""

    def __init__(self, narrative: Any) -> None:
        self._narrative, self._mouse_samples = narrative, mouse_samples(narrative)
        self.actor: str = narrative["actor_name"]
        self.caption: str = narrative["caption"]
        self.keyframes = sorted(map(int, narrative["keyframe_selection_indices"]))
        self.nouns: list[Span] = [(start, end) for start, end in narrative["noun_segments"]]

    @property
    def is_background(self) -> bool:
        return self.actor.strip().lower() == "background"

    def phrases(self) -> list[Span]:
        """Split the caption at punctuation and linking words, into spans of two or more words."""
        starts = [0]
        for boundary in _PHRASE_END.finditer(self.caption):
            if len(self.caption[starts[-1] : boundary.start()].split()) >= _MIN_PHRASE_WORDS:
                starts.append(boundary.end())
        return list(pairwise([*starts, len(self.caption)]))

    def words(self, span: Span) -> str:
        return self.caption[span[0] : span[1]].strip(" ,.;")

    def traces(self, span: Span | None = None) -> dict[int, GazeTrace]:
        """The mouse trace on each keyframe while `span` was spoken, or at any time."""
        interval_ns = spoken_interval_ns(self._narrative, list(span)) if span else (-np.inf, np.inf)
        points: dict[int, list[tuple[float, float, float]]] = {}
        for sample, keyframe in self._mouse_samples:
            if (
                interval_ns
                and interval_ns[0] <= sample.stamp_ns <= interval_ns[1]
                and sample.in_frame
            ):
                points.setdefault(keyframe, []).append((sample.x, sample.y, 1))
        return {keyframe: np.array(trace, float) for keyframe, trace in points.items()}
