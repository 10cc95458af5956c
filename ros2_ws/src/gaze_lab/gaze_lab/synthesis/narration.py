"""One actor's narration in Video Localized Narratives: its phrases, and their traces."""

import re
from itertools import pairwise
from typing import Any

import numpy as np

from gaze_lab.datasets.localized_narratives import mouse_moves, said_ns
from gaze_vlm.glarify.gaze_views import GazeTrace

Span = tuple[int, int]
"""Of a caption's characters."""

_PHRASE_END = re.compile(r"(?<=[,.;])\s+|\s+(?=(?:and|then|while|is|are)\s)")
_LEAST_WORDS = 2


class Narration:
    def __init__(self, narrative: Any) -> None:
        self._narrative, self._moves = narrative, mouse_moves(narrative)
        self.actor: str = narrative["actor_name"]
        self.caption: str = narrative["caption"]
        self.keyframes = sorted(map(int, narrative["keyframe_selection_indices"]))
        self.nouns: list[Span] = [(start, end) for start, end in narrative["noun_segments"]]

    @property
    def is_background(self) -> bool:
        return self.actor.strip().lower() == "background"

    def phrases(self) -> list[Span]:
        """The caption, cut at its commas and joining words."""
        starts = [0]
        for cut in _PHRASE_END.finditer(self.caption):
            if len(self.caption[starts[-1] : cut.start()].split()) >= _LEAST_WORDS:
                starts.append(cut.end())
        return list(pairwise([*starts, len(self.caption)]))

    def words(self, span: Span) -> str:
        return self.caption[span[0] : span[1]].strip(" ,.;")

    def traces(self, span: Span | None = None) -> dict[int, GazeTrace]:
        """By keyframe, where the mouse was while a span was said, or during the whole narration."""
        when_ns = said_ns(self._narrative, list(span)) if span else (-np.inf, np.inf)
        points: dict[int, list[tuple[float, float, float]]] = {}
        for move, keyframe in self._moves:
            if when_ns and when_ns[0] <= move.stamp_ns <= when_ns[1] and move.in_frame:
                points.setdefault(keyframe, []).append((move.x, move.y, 1))
        return {keyframe: np.array(each, float) for keyframe, each in points.items()}
