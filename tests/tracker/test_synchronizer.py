"""The synchronizer's windows, the question queue, and the count of lost frames."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaze_core.clock import to_ns, to_s
from gaze_core.outcomes import answer_to
from gaze_core.records import Status
from gaze_tracker.devices.frame_loss import FrameLossEstimator
from gaze_tracker.queries import QueryBuilder
from gaze_tracker.settings import QueueSettings
from gaze_tracker.sync.question_queue import QuestionQueue
from gaze_tracker.sync.synchronizer import Synchronizer
from making import asked, feed, frames, holds, quadrants, query_about, stare

FRAMES = frames(0, 4)
GAZE = stare(0, 1, 0.8, 0.8) + stare(1, 2.3, 0.2, 0.2) + stare(2.3, 4, 0.8, 0.2)
QUESTION = asked(1.5, 2.5)


def new_synchronizer(**settings):
    return Synchronizer(QueryBuilder.pick({"lead_s": 0.5} | settings))


def comparable(query):
    keyframes = [(k.frame, k.gaze, k.heatmap.tobytes()) for k in query.keyframes]
    return keyframes, query.primary, query.regions, query.fixations, query.late_streams


def failures(answers):
    return [answer.failure for answer in answers]


@pytest.fixture(scope="module")
def in_order_query():
    (query,) = feed(new_synchronizer(), [*FRAMES, *GAZE, QUESTION])
    return query


def test_the_query_is_about_what_was_looked_at_while_asking(in_order_query):
    query, gaze = in_order_query, in_order_query.keyframe.gaze
    assert (to_s(gaze[0].stamp_ns), to_s(gaze[-1].stamp_ns)) == (1.0, 2.5)
    assert holds(query.regions[0], 64, 48)
    assert not holds(query.regions[0], 256, 48)
    assert len(query.keyframes) == 3
    assert 1 <= to_s(query.keyframe.frame.stamp_ns) < 2.3
    assert query.gaze_status == "ok"
    assert query.late_streams == ()
    assert query.keyframes[0].heatmap[:, 150:].sum() < 0.01
    assert query.keyframes[2].heatmap[:, 150:].sum() > 0.01


@given(st.floats(0, 5), st.floats(0, 5), st.floats(0, 8), st.integers(0, 99))
def test_late_and_shuffled_streams_give_the_same_query(
    in_order_query, frame_lag_s, gaze_lag_s, question_arrival_s, seed
):
    rng = random.Random(seed)
    arrivals = [(question_arrival_s, QUESTION)]
    for records, lag_s in [(FRAMES, frame_lag_s), (GAZE, gaze_lag_s)]:
        arrivals += [(to_s(r.stamp_ns) + lag_s + rng.uniform(0, 0.045), r) for r in records]
    arrivals.sort(key=lambda arrival: arrival[0])
    (query,) = feed(new_synchronizer(), [record for _, record in arrivals])
    assert comparable(query) == comparable(in_order_query)


def test_gaze_that_never_arrives_is_waited_for_and_then_reported_missing():
    synchronizer = new_synchronizer()
    assert feed(synchronizer, [*FRAMES, QUESTION]) == []
    assert synchronizer.tick(0) == []
    assert synchronizer.tick(to_ns(0.9)) == []
    (query,) = synchronizer.tick(to_ns(1.0))
    assert query.gaze_status == "missing"
    assert query.late_streams == ("gaze",)
    assert query.regions == ()
    assert "no gaze" in answer_to(query, Status.ANSWERED).notices[0]


def test_a_lagging_stream_is_waited_for_while_it_keeps_arriving_but_not_for_ever():
    synchronizer = new_synchronizer()
    feed(synchronizer, [*FRAMES, QUESTION])
    completed = [
        len(feed(synchronizer, [GAZE[second]]) + synchronizer.tick(to_ns(second)))
        for second in range(12)
    ]
    assert completed == [0] * 10 + [1, 0]


def test_gaze_lost_early_in_the_question_is_stale():
    gaze = stare(0, 1.2, 0.2, 0.2) + stare(1.2, 4, 0, 0, valid=False)
    (query,) = feed(new_synchronizer(), [*FRAMES, *gaze, QUESTION])
    assert query.gaze_status == "stale"
    assert "earlier gaze" in answer_to(query, Status.ANSWERED).notices[0]


@pytest.mark.parametrize(("last_frame_s", "keyframes"), [(0.5, 1), (-5, 0)])
def test_a_frame_from_before_the_question_is_used_only_if_it_is_recent(last_frame_s, keyframes):
    synchronizer = new_synchronizer()
    feed(synchronizer, [*frames(last_frame_s, last_frame_s + 0.01), *GAZE, QUESTION])
    assert len(synchronizer.flush()[0].keyframes) == keyframes


def test_old_frames_are_dropped_and_a_restarted_clock_is_followed():
    synchronizer = new_synchronizer(history_s=2)
    (query,) = feed(synchronizer, [*frames(0, 9, 10), *stare(0, 9, 0.9, 0.9), QUESTION])
    assert query.keyframes == ()
    (query,) = feed(synchronizer, [*FRAMES[:80], *GAZE[:530], QUESTION])
    assert holds(query.regions[0], 64, 48)


def test_a_typed_question_is_about_the_latest_gaze():
    synchronizer = new_synchronizer()
    feed(synchronizer, [*FRAMES, *GAZE])
    synchronizer.add_utterance(synchronizer.typed_utterance("And this?"))
    assert holds(synchronizer.flush()[0].regions[0], 256, 48)


def test_a_timed_out_question_ends_once_and_the_next_gets_its_turn():
    queue = QuestionQueue(QueueSettings(deadline_s=5, max_waiting=2))
    first, second, third = (query_about(quadrants()) for _ in range(3))
    assert queue.add(first) == []
    assert queue.add(second) == []
    assert failures(queue.add(third)) == ["busy"]
    assert queue.take_next() is first
    assert queue.take_next() is None
    assert queue.tick(0) == []
    assert failures(queue.tick(to_ns(5))) == ["timeout"]
    assert queue.finish(first, answer_to(first, Status.ANSWERED)) == []
    queue.requeue(queue.take_next())
    assert queue.tick(to_ns(6)) == []
    assert failures(queue.tick(to_ns(11))) == ["vlm_unavailable"]
    assert queue.cancel_all() == []


@pytest.mark.parametrize(("arrived", "lost"), [(range(20), 0), ([0, 1, 2, 3, 7, 8, 10], 4)])
def test_lost_frames_are_counted_from_their_stamps(arrived, lost):
    estimator = FrameLossEstimator()
    assert max(estimator.add(index * 33_333_333) for index in arrived) == lost
