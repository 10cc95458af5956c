"""The short list: ranked outlines for each place on a view that the wearer looked at.

Coordinates are fractions of the view.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch

from gaze_core import images
from gaze_core.records import Box, Frame, Pixels, Referent, SceneView
from gaze_vlm.cancellation import CancelCheck
from gaze_vlm.grounding.networks import Networks
from gaze_vlm.grounding.outlines import GRID_CELLS
from gaze_vlm.grounding.word_evidence import ShortList
from gaze_vlm.views import crop_frame

_MAX_OTHER_PLACES, _OTHER_PLACE_WEIGHT = 2, 0.5
_CLUSTER_SIDE, _CLUSTER_REACH = 0.1, 2.0
"""The standard deviation of the kernel that clusters fixations, and a cluster's radius in those."""


def short_list(
    networks: Networks, view: SceneView, referents: Sequence[Referent], cancelled: CancelCheck
) -> ShortList:
    """Each referent's outlines are weighted by its `share`."""
    parts = [networks.rank(view, each, cancelled) for each in referents]
    masks, embeddings, probabilities, right_logits = zip(*parts, strict=True)
    weights = torch.cat([each * r.share for each, r in zip(probabilities, referents, strict=True)])
    return ShortList(
        torch.cat(masks),
        weights / weights.sum(),
        torch.cat(right_logits),
        torch.cat(embeddings),
        _pixels_on_grid(view.frame, view.box),
        networks.recognizer,
    )


@lru_cache(4)
def _pixels_on_grid(frame: Frame, box: Box) -> Pixels:
    return images.resize(crop_frame(frame, box), GRID_CELLS, GRID_CELLS)


def other_places(gaze: Referent, taken: torch.Tensor) -> list[Referent]:
    """Cluster the fixations that are off the mask `taken`. A share is of all the gaze, halved."""
    points, weights = np.array(gaze.points), np.array(gaze.weights) / sum(gaze.weights)
    columns, rows = (points * GRID_CELLS).astype(int).clip(0, GRID_CELLS - 1).T
    weights = weights * (taken.numpy()[rows, columns] <= 0.5)
    distances = np.linalg.norm(points[:, None] - points, axis=-1) / _CLUSTER_SIDE
    kernel, places = np.exp(-0.5 * distances**2), list[Referent]()
    while weights.any() and len(places) < _MAX_OTHER_PLACES:
        density = kernel @ weights * (weights > 0)
        members = np.flatnonzero((distances[density.argmax()] <= _CLUSTER_REACH) & (weights > 0))
        members = members[np.argsort(-density[members], kind="stable")]
        cluster = tuple((x, y) for x, y in points[members].tolist())
        share = _OTHER_PLACE_WEIGHT * float(density.max())
        places.append(Referent("", cluster, tuple(weights[members].tolist()), share))
        weights[members] = 0
    return places
