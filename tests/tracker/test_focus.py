"""What is held while a question is spoken, and that guessing at it changes no query."""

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


def overheard(utterance, gaze, paused=True, hold_deg=2):
    """The guesses and the query, with each record coming at its time."""
    core, poll = Synchronizer(QueryBuilder.pick({"hold_deg": hold_deg})), []
    start_ns, end_ns = utterance.start_ns, utterance.end_ns
    news = [(start_ns, Hearing(HearingState.SPEAKING, Utterance(start_ns, start_ns, "")))]
    news += [(end_ns + to_ns(0.1), Hearing(HearingState.PAUSED, utterance))] * paused
    records = [(each.stamp_ns, each) for each in (*FRAMES, *gaze)]
    for _, each in sorted(records + news, key=lambda pair: pair[0]):
        if isinstance(each, Hearing):
            poll += core.provisional_queries.hear(each)
        else:
            feed(core, [each])
            poll += core.provisional_queries.poll()
    return poll, core.add_utterance(utterance)[0]


def unheralded(utterance, gaze, hold_deg=2):
    builder = QueryBuilder.pick({"hold_deg": hold_deg})
    return feed(Synchronizer(builder), [*FRAMES, *gaze, utterance])[0]


def test_a_steady_look_is_guessed_once_before_the_words_and_once_with_them():
    (early, draft), query = overheard(said(2, "What is this thing?"), stare(0, 5, 0.3, 0.3))
    assert early.utterance.end_ns == to_ns(2) and not early.utterance.words
    assert early.focus == draft.focus == query.focus is not None
    assert early.keyframe.frame is query.keyframe.frame and query.id == "q1"


def test_with_nothing_held_head_motion_is_still_measured_during_the_speech():
    gaze, utterance = stare(0, 5, 0.3, 0.3), said(2, "What is this thing?")
    rotation_between.cache_clear()
    poll, _ = overheard(utterance, gaze, paused=False, hold_deg=0)
    assert (
        poll == [] and rotation_between.cache_info().hits > 3 * rotation_between.cache_info().misses
    )
    (draft,), query = overheard(utterance, gaze, hold_deg=0)
    assert draft.referents == query.referents and query.focus is None


def test_the_guess_follows_gaze_to_another_thing():
    gaze = stare(0, 2.2, 0.2, 0.2) + stare(2.2, 5, 0.8, 0.7)
    poll, query = overheard(said(2, "Can you tell me what this is?"), gaze)
    assert [round(each.focus.points[0][0], 1) for each in poll] == [0.2, 0.8, 0.8]
    assert query.focus == poll[1].focus


@pytest.mark.parametrize(
    ("text", "settings"),
    [("What does this say?", {}), ("Is this bigger than that?", {}), ("What?", {"hold_deg": 0})],
)
def test_nothing_is_held_for_reading_for_two_things_or_when_switched_off(text, settings):
    gaze = stare(0, 2.9, 0.2, 0.2) + stare(2.9, 5, 0.8, 0.7)
    assert unheralded(said(2, text), gaze, **settings).focus is None


@pytest.mark.parametrize("seed", range(12))
def test_a_query_is_the_same_whether_or_not_it_was_guessed_at(seed):
    chance = np.random.default_rng(seed)
    edges_s = np.r_[0, np.sort(chance.integers(1, 100, 12)) / 20, 5]
    gaze = [s for a, b in pairwise(edges_s) for s in stare(a, b, *chance.uniform(0.1, 0.9, 2))]
    utterance = said(chance.uniform(1, 2), "Tell me what this is", chance.uniform(0.15, 0.5))
    poll, query = overheard(utterance, gaze, paused=bool(seed % 2))
    assert poll and repr(query) == repr(unheralded(utterance, gaze))
