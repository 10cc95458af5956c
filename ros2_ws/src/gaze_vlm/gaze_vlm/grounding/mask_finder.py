"""Finds and names the object that a target's looks and words point at, on a scene view."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray

from gaze_core import images
from gaze_core.heatmap import box_iou
from gaze_core.nlu import Kind
from gaze_core.records import Box, Frame, Query, Referent, SceneView
from gaze_core.scene_view import keyframe_to_view, shows_point, view_around
from gaze_vlm.cancellation import CancelCheck, raise_if_cancelled
from gaze_vlm.grounding import close_ups, regions
from gaze_vlm.grounding.candidates import Candidate, group_outlines
from gaze_vlm.grounding.groups import is_same_or_part, merge_similar
from gaze_vlm.grounding.networks import Networks
from gaze_vlm.grounding.objects import (
    ABSENT_FIT,
    SAME_BOX_IOU,
    SURE_PROBABILITY,
    SURFACES,
    CatalogFit,
    GroundedObject,
)
from gaze_vlm.grounding.outlines import GRID_CELLS
from gaze_vlm.grounding.ranker import merge_masks
from gaze_vlm.grounding.search import Spot, best_spot, quarters
from gaze_vlm.grounding.short_list import other_places, short_list
from gaze_vlm.grounding.targets import Target
from gaze_vlm.grounding.view_masks import gaze_ratio, mask_on_keyframe, mask_on_view, pool_on_view
from gaze_vlm.grounding.word_evidence import ShortList, weigh_by_words
from gaze_vlm.settings import GroundingSettings, ModelSettings

_SMALL_CROP_WEIGHT, _LARGE_CROP_WEIGHT = 0.75, 0.5
"""How much a crop counts against the views. A small object covers few of their patches."""
_WHOLE_PREFERENCE = 2.0
_MAX_NAMES = 20
_PRINT_CAPTION, _MIN_PRINT_FIT = "a sign with words on it.", -2.5
_MAX_GAZE_OFF_VIEW = 0.25
_SEARCH_FIT, _MIN_LEAD_OVER_GAZE = 0.0, 1.5
"""Below this fit at the gaze the frame is searched, for what fits by this much more."""
_MIN_SPOT_FIT = 0.0
"""From this fit an object is probably there, even if no outline fits, as with a mirror."""
_UNSEEN_CONFIDENCE = 0.6
"""An object that the wearer did not look at may be another of its kind than the one meant."""


class MaskFinder:
    def __init__(self, segmenter: str, placement: ModelSettings) -> None:
        self.networks = Networks(segmenter, placement)

    def warm_up(self) -> None:
        blank = images.frame_from_rgb(0, np.zeros((GRID_CELLS, GRID_CELLS, 3), np.uint8))
        view = SceneView(blank, Box(0, 0, GRID_CELLS, GRID_CELLS))
        self.networks.rank(view, Referent("", ((0.5, 0.5),), (1,), 1))
        self.networks.recognizer.embed_caption("a photo.")

    def find(
        self, target: Target, query: Query, settings: GroundingSettings, cancelled: CancelCheck
    ) -> GroundedObject | None:
        """The likeliest object, or None if it has no outline."""
        if not (found := self._find_at_gaze(target, query, settings, cancelled)):
            return None
        is_in_doubt = found.phrase_fit < _SEARCH_FIT or found.is_rejected or target.shares_gaze
        if target.must_fit and is_in_doubt:
            found = self._search(found, target, query, settings, cancelled)
        if target.description.extent == "group" and len(query.referents) == 1:
            found = merge_similar(found, query.keyframe, settings)
        return found

    @torch.inference_mode()
    def phrase_fits(
        self,
        caption: str,
        embeddings: Sequence[NDArray[np.float32]],
        catalog_fit: CatalogFit | None = None,
    ) -> list[float]:
        stacked = torch.tensor(np.stack(embeddings))
        return self.networks.recognizer.phrase_fit(stacked, caption, catalog_fit).tolist()

    @torch.inference_mode()
    def embed_in_view(self, found: GroundedObject) -> NDArray[np.float32]:
        """The sum of two embeddings on its view: of its outline, and of everything."""
        assert found.view
        mask = torch.tensor(found.view_mask) / 255
        patches = self.networks.patches(found.view.frame, found.view.box)
        masks = torch.stack([mask, torch.ones_like(mask)])
        return self.networks.recognizer.embed(patches, masks).sum(0).numpy()

    @torch.inference_mode()
    def shows_print(self, frame: Frame, box: Box, cancelled: CancelCheck) -> bool:
        recognizer = self.networks.recognizer
        embedding = recognizer.embed(
            self.networks.patches(frame, box, cancelled), torch.ones(1, 1, 1)
        )
        return bool(recognizer.phrase_fit(embedding, _PRINT_CAPTION) >= _MIN_PRINT_FIT)

    def _find_at_gaze(
        self, target: Target, query: Query, settings: GroundingSettings, cancelled: CancelCheck
    ) -> GroundedObject | None:
        for view in _views_for(target, query):
            if found := self._find_on_view(target, view, query, settings, cancelled):
                if query.intent.kind is Kind.NAME or not found.name() or _is_small(found):
                    found = self._look_closer(found, cancelled)
                if not _words_decide(target):
                    return self.part_or_whole(found, cancelled)
                return self._checked(found, target)
        return None

    def _checked(self, found: GroundedObject, target: Target) -> GroundedObject:
        """Note how far it is what the words ask for."""
        description = target.description
        if target.must_fit and found.embedding is not None:
            (fit,) = self.phrase_fits(description.caption, [found.embedding], target.catalog_fit)
            found = replace(found, phrase=description.phrase, phrase_fit=fit)
        if description.extent in ("whole", "part"):
            return found
        is_rejected = any(is_same_or_part(found, each) for each in target.rejected)
        return replace(found, is_rejected=is_rejected)

    def _search(
        self,
        at_gaze: GroundedObject,
        target: Target,
        query: Query,
        settings: GroundingSettings,
        cancelled: CancelCheck,
    ) -> GroundedObject:
        """The object that the phrase fits best. It is `at_gaze` unless another fits much better."""

        def better_of(known: GroundedObject, spot: Spot) -> GroundedObject:
            there = Referent(target.referent.word, (spot.point,), (1.0,), 1.0)
            moved = replace(target, referent=there, earlier_gaze=())
            found = self._find_at_gaze(moved, replace(query, fixations=()), settings, cancelled)
            needed = -math.inf if known.is_rejected else known.phrase_fit + _MIN_LEAD_OVER_GAZE
            if not found or found.is_rejected or found.phrase_fit <= needed:
                return known
            confidence = _UNSEEN_CONFIDENCE * found.confidence
            return replace(found, confidence=confidence, runners_up=(), is_unseen=True)

        frame = query.keyframe.frame
        whole = Box(0, 0, frame.width_px, frame.height_px)
        found = better_of(at_gaze, best_spot(self.networks, frame, [whole], target, cancelled))
        # The model answers about a landmark from the whole frame, whether or not it was found.
        if found.phrase_fit >= ABSENT_FIT or query.intent.kind is Kind.RELATION:
            return found
        closer = best_spot(self.networks, frame, quarters(frame), target, cancelled)
        if closer.fit < _MIN_SPOT_FIT:
            return replace(found, is_absent=True)
        return better_of(found, closer)

    def part_or_whole(self, part: GroundedObject, cancelled: CancelCheck) -> GroundedObject:
        """The object or, if that is not recognised, the whole around it if that is plausible.

        Gaze that rests on a picture on a phone's screen looks just like gaze on a small object.
        """
        if not part.whole or part.name():
            return part
        whole = self._look_closer(part.whole, cancelled)
        whole_score, part_score = (o.confidence * max(o.names.values()) for o in (whole, part))
        if _WHOLE_PREFERENCE * whole_score <= part_score:
            return part
        confidence = max(whole.confidence, part.confidence)  # Whoever meant the part meant it too.
        others = (each for each in part.runners_up if box_iou(each.box, whole.box) < SAME_BOX_IOU)
        rival = replace(part, runners_up=(), confidence=min(part.confidence, 1 - confidence))
        rivals = sorted((rival, *others), key=lambda each: -each.confidence)
        return replace(whole, confidence=confidence, runners_up=tuple(rivals))

    @torch.inference_mode()
    def _look_closer(self, found: GroundedObject, cancelled: CancelCheck) -> GroundedObject:
        """Name an object again with a crop that it fills, unless it is large and its name sure.

        A crop of a surface would be named after what stands on it.
        """
        assert found.view
        assert found.view_mask is not None
        view, mask, is_small = found.view, found.view_mask, _is_small(found)
        if (found.name(SURE_PROBABILITY) or found.name(0) in SURFACES) and not is_small:
            return found
        raise_if_cancelled(cancelled)
        closer = close_ups.embed_crop(self.networks, view, mask, close_ups.square_around(mask))
        # The crop shows the object in detail, and the views show what is around it.
        weight = _SMALL_CROP_WEIGHT if is_small else _LARGE_CROP_WEIGHT
        return self._named(found, torch.tensor(found.embedding).lerp(closer, weight))

    @torch.inference_mode()
    def _find_on_view(
        self,
        target: Target,
        view: SceneView,
        query: Query,
        settings: GroundingSettings,
        cancelled: CancelCheck,
    ) -> GroundedObject | None:
        if not (outlines := self._short_list(target, view, query, cancelled)):
            return None
        frame, to_view = query.keyframe.frame, keyframe_to_view(view)

        def confidence_of(chosen: Candidate) -> float:
            return self.networks.ranker.confidence(chosen.group, outlines.right_logits).item()

        def on_keyframe(chosen: Candidate, confidence: float) -> GroundedObject | None:
            if not (mask := mask_on_keyframe(chosen.mask, to_view, frame)).any():
                return None
            found = regions.from_mask(target.referent.word, mask, query.keyframe, settings)
            found = replace(found, view=view, view_mask=chosen.mask, confidence=confidence)
            return self._named(found, chosen.group @ outlines.embeddings / chosen.group.sum())

        first, whole, others = group_outlines(outlines.masks, outlines.probabilities)
        if not (found := on_keyframe(first, confidence := confidence_of(first))):
            return None
        gaze = None
        if not _words_decide(target):
            gaze = pool_on_view([target.referent], to_view, frame)
        rivals, unclaimed = [], 1 - confidence
        for rival in others:
            # The ranker is decisive even where gaze is evenly divided, so that counts too.
            by_ranker = confidence * float(rival.group.sum() / first.group.sum())
            by_gaze = gaze_ratio(gaze, rival.mask, first.mask) if gaze else 0
            if probability := min(max(by_ranker, by_gaze * unclaimed), unclaimed):
                rivals.append(on_keyframe(rival, probability))
                unclaimed -= probability
        return replace(
            found,
            whole=on_keyframe(whole, confidence_of(whole)) if whole else None,
            runners_up=tuple(sorted(filter(None, rivals), key=lambda each: -each.confidence)),
        )

    def _short_list(
        self, target: Target, view: SceneView, query: Query, cancelled: CancelCheck
    ) -> ShortList | None:
        """The outlines, weighted by gaze and words. None if no look is on the view."""
        frame, to_view = query.keyframe.frame, keyframe_to_view(view)
        if not (main := pool_on_view([target.referent], to_view, frame)):
            return None
        outlines = short_list(self.networks, view, [main], cancelled)
        wrong = [each.mask for each in target.rejected if each.mask is not None]
        if not (wrong or target.description):
            return outlines
        rejected = [torch.tensor(mask_on_view(mask, to_view, GRID_CELLS)).float() for mask in wrong]
        likeliest = merge_masks(outlines.masks, outlines.probabilities)
        gaze = pool_on_view(
            [target.referent, *target.earlier_gaze, *_all_gaze(query)], to_view, frame
        )
        places = other_places(gaze, torch.stack(rejected or [likeliest]).amax(0)) if gaze else []
        outlines = short_list(self.networks, view, [main, *places], cancelled)
        description, outlines = (
            target.description,
            outlines._replace(catalog_fit=target.catalog_fit),
        )
        outlines = outlines._replace(probabilities=weigh_by_words(outlines, description, rejected))
        if not description.phrase:
            return outlines
        closer = close_ups.weigh_by_close_ups(
            self.networks, view, outlines, description.caption, cancelled
        )
        return outlines._replace(probabilities=closer)

    def _named(self, found: GroundedObject, embedding: torch.Tensor) -> GroundedObject:
        """`embedding` is a mean of unit ones. Where they disagree, no name is as likely."""
        recognizer = self.networks.recognizer
        probabilities, indices = recognizer.name_logits(embedding).softmax(0).topk(_MAX_NAMES)
        names = zip((recognizer.names[i] for i in indices), probabilities.tolist(), strict=True)
        return replace(found, names=dict(names), embedding=embedding.numpy())


def _words_decide(target: Target) -> bool:
    """Whether a correction or a description says which object is meant, beside the gaze."""
    return bool(target.rejected or target.description)


def _views_for(target: Target, query: Query) -> list[SceneView]:
    """The views to try, in turn. Words may mean any look, so their view should show them all."""
    frame, camera, point = query.keyframe.frame, query.keyframe.camera, target.referent.points[0]
    views = [*filter(None, [query.scene_view]), view_around(frame, camera, point)]
    if target.description and (gaze := _all_gaze(query)):
        points, weights = np.array(gaze[0].points), np.array(gaze[0].weights)
        x, y = np.average(points, 0, weights).tolist()
        views.append(view_around(frame, camera, (x, y)))

        def misses_much(view: SceneView) -> bool:
            is_off = [not shows_point(view, each, frame) for each in gaze[0].points]
            return bool(np.average(is_off, weights=weights) > _MAX_GAZE_OFF_VIEW)

        views.sort(key=misses_much)
    return [view for view in views if shows_point(view, point, frame)]


def _is_small(found: GroundedObject) -> bool:
    assert found.view_mask is not None
    return close_ups.is_small(found.view_mask)


def _all_gaze(query: Query) -> list[Referent]:
    """The query's fixations as one referent, unless they belong to several words."""
    if len(query.referents) > 1 or not query.fixations:
        return []
    points = tuple((fixation.x, fixation.y) for fixation in query.fixations)
    durations = tuple(fixation.end_ns - fixation.start_ns + 1.0 for fixation in query.fixations)
    return [Referent("", points, durations, 1)]
