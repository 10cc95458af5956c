"""Working ahead: what is kept, what is dropped, and that the answer is the same."""

from dataclasses import replace
from threading import Event

import pytest

from gaze_vlm.answerer import answer
from gaze_vlm.cancellation import check
from gaze_vlm.methods import regions_of
from gaze_vlm.models.loading import load_model
from gaze_vlm.settings import MethodSettings, ModelSettings
from gaze_vlm.work_ahead import WorkAheadScheduler
from making import query_about, texture, until

METHOD = MethodSettings(fit="gaze", max_new_tokens=8, max_sentences=0)
HERE, THERE = (query_about(texture(), x, 0.5, "Is this red?") for x in (0.2, 0.8))


@pytest.fixture
def worker(tiny_qwen):
    """Its encoder notes each view, and is as slow as `gate` makes it."""
    model = load_model(ModelSettings(tiny_qwen, "cpu", "float32", decoder="static"), warm=False)
    worker, encoder = WorkAheadScheduler(model, METHOD), model.view_tokens.encoder
    worker.begun, worker.gate = [], Event()

    def slow(view, dropped):
        worker.begun.append(view)
        while not worker.gate.wait(0.005):
            check(dropped)
        return encoder(view, dropped)

    model.view_tokens.encoder = slow
    yield worker
    worker.close()


def test_a_right_guess_is_finished_and_used_and_changes_nothing(worker, tiny_qwen):
    worker.guess(replace(HERE, utterance=replace(HERE.utterance, text="What is this?")))
    until(lambda: worker.begun)
    worker.guess(HERE)
    worker.gate.set()
    with worker.turn(HERE):
        ahead = answer(HERE, worker.model, METHOD)
    assert len(worker.begun) == 1
    plain = answer(HERE, load_model(ModelSettings(tiny_qwen, "cpu", "float32")), METHOD)
    assert replace(ahead, timings_ms={}) == replace(plain, timings_ms={})


def test_a_wrong_guess_is_dropped_for_the_next_and_for_the_question(worker):
    worker.guess(THERE)
    until(lambda: worker.begun)
    worker.guess(HERE)
    until(lambda: len(worker.begun) == 2)
    with worker.turn(THERE) as timings_ms:
        assert timings_ms["ahead_spent"] > 0 and not worker.gate.is_set()


def test_a_broken_guess_does_not_stop_the_next(worker):
    broken = replace(HERE.keyframe, frame=replace(HERE.keyframe.frame, data=b"?"))
    worker.guess(replace(THERE, keyframes=(broken,)))
    until(lambda: worker._spent_ms)
    worker.guess(HERE)
    assert until(lambda: worker.begun)


@pytest.mark.parametrize(("held_x", "stands_in"), [(0.22, True), (0.4, False)])
def test_a_held_view_stands_in_only_if_it_is_nearly_the_questions_own(held_x, stands_in):
    first_seen = query_about(texture(), held_x, 0.5, "Is this red?")
    shown = regions_of(replace(HERE, focus=first_seen.referents[0]), METHOD)
    assert regions_of(first_seen, METHOD) != regions_of(HERE, METHOD)
    assert shown == regions_of(first_seen if stands_in else HERE, METHOD)
