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


def new(**settings):
    return Synchronizer(QueryBuilder.pick({"lead_s": 0.5} | settings))


def essence(query):
    keyframes = [(each.frame, each.gaze, each.heatmap.tobytes()) for each in query.keyframes]
    return keyframes, query.primary, query.regions, query.fixations, query.late_streams


def test_the_query_is_about_what_was_looked_at_while_asking():
    (query,) = feed(new(), [*FRAMES, *GAZE, QUESTION])
    gaze = query.keyframe.gaze
    assert (to_s(gaze[0].stamp_ns), to_s(gaze[-1].stamp_ns)) == (1.0, 2.5)
    assert holds(query.regions[0], 64, 48) and not holds(query.regions[0], 256, 48)
    assert len(query.keyframes) == 3 and 1 <= to_s(query.keyframe.frame.stamp_ns) < 2.3
    assert (query.gaze_status, query.late_streams) == ("ok", ())
    assert (
        query.keyframes[0].heatmap[:, 150:].sum() < 0.01 < query.keyframes[2].heatmap[:, 150:].sum()
    )


@given(st.floats(0, 5), st.floats(0, 5), st.floats(0, 8), st.integers(0, 99))
def test_late_and_shuffled_streams_give_the_same_query(frame_lag, gaze_lag, question_at, seed):
    chance = random.Random(seed)
    arrivals = [(question_at, QUESTION)]
    for records, lag in [(FRAMES, frame_lag), (GAZE, gaze_lag)]:
        arrivals += [(to_s(r.stamp_ns) + lag + chance.uniform(0, 0.045), r) for r in records]
    (query,) = feed(new(), [record for _, record in sorted(arrivals, key=lambda each: each[0])])
    (in_order,) = feed(new(), [*FRAMES, *GAZE, QUESTION])
    assert essence(query) == essence(in_order)


def test_gaze_that_never_comes_is_waited_for_and_then_stated():
    synchronizer = new()
    assert feed(synchronizer, [*FRAMES, QUESTION]) == []
    assert synchronizer.tick(0) == synchronizer.tick(to_ns(0.9)) == []
    (query,) = synchronizer.tick(to_ns(1.0))
    assert (query.gaze_status, query.late_streams, query.regions) == ("missing", ("gaze",), ())
    assert "no gaze" in answer_to(query, Status.ANSWERED).notices[0]


def test_a_slow_stream_is_waited_for_while_it_keeps_coming_but_not_for_ever():
    synchronizer = new()
    feed(synchronizer, [*FRAMES, QUESTION])
    closed = [len(feed(synchronizer, [GAZE[i]]) + synchronizer.tick(to_ns(i))) for i in range(12)]
    assert closed == [0] * 10 + [1, 0]


def test_gaze_lost_early_in_the_question_is_stale():
    gaze = stare(0, 1.2, 0.2, 0.2) + stare(1.2, 4, 0, 0, valid=False)
    (query,) = feed(new(), [*FRAMES, *gaze, QUESTION])
    assert (
        query.gaze_status == "stale"
        and "earlier gaze" in answer_to(query, Status.ANSWERED).notices[0]
    )


def test_a_slow_camera_lends_its_last_frame_but_a_dead_one_does_not():
    for last_frame_s, keyframes in [(0.5, 1), (-5, 0)]:
        synchronizer = new()
        feed(synchronizer, [*frames(last_frame_s, last_frame_s + 0.01), *GAZE, QUESTION])
        assert len(synchronizer.flush()[0].keyframes) == keyframes


def test_old_frames_are_forgotten_and_a_restarted_clock_is_followed():
    synchronizer = new(history_s=2)
    (query,) = feed(synchronizer, [*frames(0, 9, 10), *stare(0, 9, 0.9, 0.9), QUESTION])
    assert query.keyframes == ()
    (query,) = feed(synchronizer, [*FRAMES[:80], *GAZE[:530], QUESTION])
    assert holds(query.regions[0], 64, 48)


def test_a_typed_question_is_about_the_present():
    synchronizer = new()
    feed(synchronizer, [*FRAMES, *GAZE])
    synchronizer.add_utterance(synchronizer.typed("And this?"))
    assert holds(synchronizer.flush()[0].regions[0], 256, 48)


def test_a_timed_out_question_ends_once_and_the_next_gets_its_turn():
    inquiries = QuestionQueue(QueueSettings(deadline_s=5, max_waiting=2))
    first, second, third = (query_about(quadrants()) for _ in range(3))
    assert inquiries.add(first) == inquiries.add(second) == []
    assert [each.failure for each in inquiries.add(third)] == ["busy"]
    assert inquiries.take_next() is first and inquiries.take_next() is None
    assert inquiries.tick(0) == []
    assert [each.failure for each in inquiries.tick(to_ns(5))] == ["timeout"]
    assert inquiries.finish(first, answer_to(first, Status.ANSWERED)) == []
    inquiries.requeue(inquiries.take_next())
    assert inquiries.tick(to_ns(6)) == []
    assert [each.failure for each in inquiries.tick(to_ns(11))] == ["vlm_unavailable"]
    assert inquiries.cancel_all() == []


@pytest.mark.parametrize(("arrived", "lost"), [(range(20), 0), ([0, 1, 2, 3, 7, 8, 10], 4)])
def test_lost_frames_are_counted_from_their_stamps(arrived, lost):
    loss = FrameLossEstimator()
    assert max(loss.add(index * 33_333_333) for index in arrived) == lost
