"""Links a follow-up or a correction to the previous query, while that still shows what is meant."""

from dataclasses import replace

import numpy as np

from gaze_core.camera import degrees_apart
from gaze_core.dwell import settled_point
from gaze_core.nlu import parse
from gaze_core.records import Answer, Query, Status
from gaze_tracker.queries import QueryBuilder
from gaze_tracker.sync.scene_change import carry_points, is_same_scene
from gaze_tracker.sync.stabilized_gaze import is_on_frame
from gaze_tracker.sync.view_matching import match_view

_SAME_SPOT_DEG = 3.0


def link_query(query: Query, previous: Query, builder: QueryBuilder) -> Query:
    """Move a follow-up or a correction onto `previous`' frames. Others are returned unchanged."""
    intent = parse(query.utterance.text)
    if not (previous.keyframes and (intent.is_fragment or intent.refers_back)) or intent.looks_back:
        return query
    if intent.is_fragment:
        linked = _with_new_gaze(previous, query, builder)
    else:
        linked = previous if intent.asks_for_more or _stays(previous, query) else None
    if not linked:
        return query
    was_repeated = parse(previous.utterance.text).is_fragment
    return replace(
        linked,
        id=query.id,
        headset=query.headset,
        utterance=query.utterance,
        parent_id=previous.id,
        parent_question=(was_repeated and previous.parent_question) or previous.utterance.text,
        starts_conversation=False,
    )


def with_parent_answer(query: Query, last: Answer | None) -> Query:
    """Add the `last` answer to a follow-up, if it answers the follow-up's parent.

    This is a separate step because a follow-up can be asked before its parent is answered.
    """
    if last and last.query_id == query.parent_id and last.status is Status.ANSWERED:
        return replace(query, parent_answer=last.text)
    return query


def _stays(previous: Query, query: Query) -> bool:
    """Whether gaze wanders over the same scene, or rests on the same unchanged spot."""
    if not query.keyframes:
        return True
    before, now, camera = previous.keyframe.frame, query.keyframe.frame, query.keyframe.camera
    if not is_same_scene(before, now, camera):
        return False
    if not (point := settled_point(query)):
        return True
    if not previous.scene_view:
        return False
    gaze_ray = camera.rays(carry_points([point], now, before, camera))
    rays = camera.rays([referent.points[0] for referent in previous.referents])
    is_same_spot = (degrees_apart(rays, gaze_ray) <= _SAME_SPOT_DEG).any()
    return bool(is_same_spot) and match_view(previous.scene_view, now, camera, point) is not None


def _with_new_gaze(previous: Query, query: Query, builder: QueryBuilder) -> Query | None:
    """The new gaze on the previous keyframe, or None if that frame does not show where it rests."""
    if not query.referents:
        return previous
    before, keyframe = previous.keyframe.frame, query.keyframe
    if not is_same_scene(before, keyframe.frame, keyframe.camera):
        return None if settled_point(query) else previous
    samples = [sample for sample in keyframe.gaze if sample.in_frame]
    points = np.array([query.referents[0].points[0], *((s.x, s.y) for s in samples)])
    centre, *moved = carry_points(points, keyframe.frame, before, keyframe.camera).tolist()
    if not is_on_frame(*centre):
        return None
    gaze = [replace(s, x=x, y=y) for s, (x, y) in zip(samples, moved, strict=True)]
    linked = builder.build(query.id, query.utterance, [before], gaze, keyframe.camera)
    return replace(linked, scene_view=previous.scene_view or linked.scene_view)
