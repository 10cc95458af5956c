"""The focus held during a question, and provisional queries, which never change the final one."""

from itertools import pairwise

import numpy as np
import pytest

from gaze_core.clock import to_ns
from gaze_core.records import Hearing, HearingState, Utterance
from gaze_tracker.queries import QueryBuilder
from gaze_tracker.sync.head_motion import rotation_between
from gaze_tracker.sync.synchronizer import Synchronizer
from making import feed, frames, said, stare

FRAMES = frames(0, 5, 10)


def run_live(utterance, gaze, paused=True, hold_deg=2):
    """Feed everything in order of time. Return the provisional queries and the final query."""
    synchronizer, provisional = Synchronizer(QueryBuilder.pick({"hold_deg": hold_deg})), []
    start_ns, end_ns = utterance.start_ns, utterance.end_ns
    events = [(record.stamp_ns, record) for record in (*FRAMES, *gaze)]
    events.append((start_ns, Hearing(HearingState.SPEAKING, Utterance(start_ns, start_ns, ""))))
    if paused:
        events.append((end_ns + to_ns(0.1), Hearing(HearingState.PAUSED, utterance)))
    for _, event in sorted(events, key=lambda pair: pair[0]):
        if isinstance(event, Hearing):
            provisional += synchronizer.provisional_queries.add_hearing(event)
        else:
            feed(synchronizer, [event])
            provisional += synchronizer.provisional_queries.poll()
    return provisional, synchronizer.add_utterance(utterance)[0]


def run_offline(utterance, gaze, hold_deg=2):
    builder = QueryBuilder.pick({"hold_deg": hold_deg})
    return feed(Synchronizer(builder), [*FRAMES, *gaze, utterance])[0]


def test_a_steady_fixation_gives_one_provisional_query_before_the_words_and_one_with_them():
    (early, draft), query = run_live(said(2, "What is this thing?"), stare(0, 5, 0.3, 0.3))
    assert early.utterance.end_ns == to_ns(2)
    assert not early.utterance.words
    assert query.focus is not None
    assert early.focus == query.focus
    assert draft.focus == query.focus
    assert early.keyframe.frame is query.keyframe.frame
    assert query.id == "q1"


def test_without_a_focus_head_motion_is_still_measured_during_the_speech():
    gaze, utterance = stare(0, 5, 0.3, 0.3), said(2, "What is this thing?")
    rotation_between.cache_clear()
    provisional, _ = run_live(utterance, gaze, paused=False, hold_deg=0)
    assert provisional == []
    assert rotation_between.cache_info().hits > 3 * rotation_between.cache_info().misses
    (draft,), query = run_live(utterance, gaze, hold_deg=0)
    assert draft.referents == query.referents
    assert query.focus is None


def test_the_focus_follows_gaze_to_another_object():
    gaze = stare(0, 2.2, 0.2, 0.2) + stare(2.2, 5, 0.8, 0.7)
    provisional, final = run_live(said(2, "Can you tell me what this is?"), gaze)
    assert [round(query.focus.points[0][0], 1) for query in provisional] == [0.2, 0.8, 0.8]
    assert final.focus == provisional[1].focus


@pytest.mark.parametrize(
    ("text", "settings"),
    [("What does this say?", {}), ("Is this bigger than that?", {}), ("What?", {"hold_deg": 0})],
)
def test_there_is_no_focus_for_reading_for_two_objects_or_when_switched_off(text, settings):
    gaze = stare(0, 2.9, 0.2, 0.2) + stare(2.9, 5, 0.8, 0.7)
    assert run_offline(said(2, text), gaze, **settings).focus is None


@pytest.mark.parametrize("seed", range(12))
def test_a_query_is_the_same_with_or_without_provisional_queries(seed):
    rng = np.random.default_rng(seed)
    edges_s = np.r_[0, np.sort(rng.integers(1, 100, 12)) / 20, 5]
    gaze = [s for span_s in pairwise(edges_s) for s in stare(*span_s, *rng.uniform(0.1, 0.9, 2))]
    utterance = said(rng.uniform(1, 2), "Tell me what this is", rng.uniform(0.15, 0.5))
    provisional, query = run_live(utterance, gaze, paused=bool(seed % 2))
    assert provisional
    assert repr(query) == repr(run_offline(utterance, gaze))
