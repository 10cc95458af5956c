"""Grounding's three networks, and the caches of what they compute for a view."""

from collections.abc import Hashable
from functools import cached_property
from typing import NamedTuple

import torch
from cachetools import LRUCache

from gaze_core.records import Box, Frame, Referent, SceneView
from gaze_vlm.cancellation import CancelCheck, not_cancelled, raise_if_cancelled
from gaze_vlm.grounding.features import ranking_features
from gaze_vlm.grounding.outlines import (
    Outlines,
    Prompts,
    close_prompts,
    fits_close_view,
    outline,
    wide_prompts,
    window_on_frame,
)
from gaze_vlm.grounding.ranker import MaskRanker, load_ranker
from gaze_vlm.grounding.recognizer import Recognizer
from gaze_vlm.grounding.segmenter import ImageEmbeddings, Proposals, Segmenter
from gaze_vlm.grounding.surfaces import are_cut_off, are_plain, lack_edges, surface_probabilities
from gaze_vlm.settings import ModelSettings
from gaze_vlm.views import crop_frame

_CACHED_VIEWS = 12
"""More than the synchronizer's recent scene views and their close views. Each takes 4 MB."""
_CACHED_PROMPTS, _CACHED_RANKINGS = 48, 6
_MIN_SMALL_PROBABILITY = 0.2
"""A close view is taken if small outlines are, with surfaces, at least this likely."""
_SURFACE_WEIGHT, _PIECE_WEIGHT = 0.01, 0.0001
_MIN_DOUBTFUL_PROBABILITY = 0.3
"""Plain outlines and pieces are looked into only if they are this likely, as that is slow."""


class RankedOutlines(NamedTuple):
    """`Outlines`, and what `MaskRanker` says of each."""

    masks: torch.Tensor
    embeddings: torch.Tensor
    probabilities: torch.Tensor
    right_logits: torch.Tensor


class Networks:
    """The segmenter, the recognizer and the ranker."""

    def __init__(self, segmenter: str, placement: ModelSettings) -> None:
        self.segmenter, self.recognizer = Segmenter(segmenter, placement), Recognizer()
        self._maps: LRUCache[Hashable, ImageEmbeddings] = LRUCache(_CACHED_VIEWS)
        # This one also holds objects' crops.
        self._patches: LRUCache[Hashable, torch.Tensor] = LRUCache(2 * _CACHED_VIEWS)
        self._proposals: LRUCache[Hashable, Proposals] = LRUCache(_CACHED_PROMPTS)
        self._outlines: LRUCache[Hashable, Outlines] = LRUCache(_CACHED_RANKINGS)
        self._ranked: LRUCache[Hashable, RankedOutlines] = LRUCache(_CACHED_RANKINGS)

    @cached_property
    def ranker(self) -> MaskRanker:
        """Training needs the other networks before there is a ranker."""
        return load_ranker()

    def embed_view(self, frame: Frame, box: Box, cancelled: CancelCheck = not_cancelled) -> None:
        """Encode a box of a frame. This needs no gaze or words, so it can run ahead."""
        if (frame, box) not in self._maps:
            self._maps[frame, box] = self.segmenter.encode(crop_frame(frame, box), cancelled)
        self.patches(frame, box, cancelled)

    def patches(
        self, frame: Frame, box: Box, cancelled: CancelCheck = not_cancelled
    ) -> torch.Tensor:
        """The recognizer's features of a box of a frame."""
        if (frame, box) not in self._patches:
            self._patches[frame, box] = self.recognizer.encode(crop_frame(frame, box), cancelled)
        return self._patches[frame, box]

    def outlines(
        self, view: SceneView, *prompts: Prompts, cancelled: CancelCheck = not_cancelled
    ) -> Outlines:
        parts = []
        for each in prompts:
            if (key := (view.frame, view.box, each)) not in self._outlines:
                self._outlines[key] = self._outline(view, each, cancelled)
            parts.append(self._outlines[key])
        return Outlines(*map(torch.cat, zip(*parts, strict=True)))

    @torch.inference_mode()
    def rank(
        self, view: SceneView, referent: Referent, cancelled: CancelCheck = not_cancelled
    ) -> RankedOutlines:
        """Rank the outlines on the whole view and, unless the object is clearly large, close up.

        The referent's points are fractions of the view.
        """

        def ranked(*prompts: Prompts) -> RankedOutlines:
            found = self.outlines(view, *prompts, cancelled=cancelled)
            shares, right_logits = self.ranker(ranking_features(found, referent))
            return RankedOutlines(found.masks, found.embeddings, shares, right_logits)

        if (key := (view.frame, view.box, referent)) not in self._ranked:
            best = ranked(wide_prompts(referent))
            may_be_small = fits_close_view(best.masks) + self._is_surface(best)
            is_cut_off = torch.zeros(len(best.masks), dtype=torch.bool)
            if best.probabilities @ may_be_small >= _MIN_SMALL_PROBABILITY:
                best = ranked(wide_prompts(referent), close := close_prompts(referent))
                close_masks = best.masks[len(is_cut_off) :]
                is_cut_off = torch.cat([is_cut_off, are_cut_off(close_masks, close.window)])
            self._ranked[key] = self._prefer_objects(best, view, is_cut_off)
        return self._ranked[key]

    def _outline(self, view: SceneView, prompts: Prompts, cancelled: CancelCheck) -> Outlines:
        """Prompts are decoded singly, so that no mask depends on which others were cached."""
        window = view.frame, window_on_frame(prompts.window, view.box)
        raise_if_cancelled(cancelled)
        self.embed_view(*window)  # It cannot resume, and what cancels it probably needs it too.
        proposals = []
        for points in prompts.in_window():
            if (window, points) not in self._proposals:
                raise_if_cancelled(cancelled)
                self._proposals[window, points] = self.segmenter.decode(self._maps[window], points)
            proposals.append(self._proposals[window, points])
        return outline(prompts, proposals, self.recognizer, self.patches(*window))

    def _is_surface(self, outlines: RankedOutlines) -> torch.Tensor:
        return surface_probabilities(outlines.masks, outlines.embeddings, self.recognizer)

    def _prefer_objects(
        self, outlines: RankedOutlines, view: SceneView, is_cut_off: torch.Tensor
    ) -> RankedOutlines:
        """Make surfaces less likely, and then the pieces of them that would take their place."""

        def weighted(each: RankedOutlines, weights: torch.Tensor | float) -> RankedOutlines:
            shares = each.probabilities * weights * _SURFACE_WEIGHT ** self._is_surface(each)
            return each._replace(probabilities=shares / shares.sum())

        by_name, is_plain = weighted(outlines, 1), are_plain(outlines.masks, view)
        is_piece = is_cut_off | lack_edges(outlines.masks, view)
        if by_name.probabilities[is_plain | is_piece].sum() < _MIN_DOUBTFUL_PROBABILITY:
            return by_name
        evenly = self.recognizer.embed_evenly(self.patches(view.frame, view.box), outlines.masks)
        is_bare = is_plain & (self._is_surface(outlines._replace(embeddings=evenly)) > 0.5)
        embeddings = torch.where(is_bare[:, None], evenly, outlines.embeddings)
        return weighted(outlines._replace(embeddings=embeddings), _PIECE_WEIGHT**is_piece)
