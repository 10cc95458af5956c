"""A session's course, through crashes, and its measures of gaze."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from askgaze.console.conversation import Conversation
from askgaze.console.health import HealthMonitor, Report
from gaze_core.camera import Camera
from gaze_core.clock import to_ns
from gaze_core.errors import InputError
from gaze_core.images import frame_from_rgb
from gaze_core.records import Answer, AudioChunk, GazeSample, Status
from gaze_sim.headsets.rehearsal import WALL_POSITIONS_PX, RehearsalScene
from gaze_study.gaze_quality import GazeLoss
from gaze_study.validation_target import find_target, target_picture
from making import said, stare

LENS = Camera(800, 600, 445, 445, 400, 300)
RATED = {"ratings": {"helpful": 6, "quick": 3}}


def do(session, *actions):
    for action in actions:
        session.act(action, RATED | {"text": "A note."}, 0)


def measure(session, wearer):
    session.act("measure", {}, 0)
    for time_s in np.arange(0, 3, 0.01):
        sample = GazeSample(to_ns(time_s), *wearer.gaze(time_s))
        session.add_gaze(session.controls().corrected(sample))
    for time_s in np.arange(0.1, 3, 0.3):
        session.add_frame(frame_from_rgb(to_ns(time_s), wearer.pixels(time_s)), LENS)
    session.tick(to_ns(3))
    return session.history.check


def test_the_next_conditions_settings_come_only_once_the_trial_is_rated(opened):
    session = opened()

    def now():
        return json.loads(session.controls().settings)["method"], session.controls().deaf

    do(session, "go_on", "start")
    assert now() == ("referent", False)
    do(session, "end")
    assert now() == ("referent", True)
    do(session, "rate")
    assert now() == ("full", True)
    do(session, "start", "end", "rate", "go_on")
    assert session.history.stage == "done"
    assert [each for each, _ in opened("P2").history.plan] == ["whole view", "with gaze"]


def test_a_trial_cut_off_by_a_crash_comes_again_and_a_half_written_line_is_passed_over(
    opened, study
):
    do(opened(), "go_on", "start", "end", "rate", "start", "pause")
    with (study.participant("P1").folder / "journal.jsonl").open("a") as file:
        file.write('{"event": "trial_en')
    session = opened()
    assert session.controls().paused and "start" not in session.actions()
    do(session, "resume", "start")
    found = [(each.trial, each.number, each.outcome) for each in session.history.attempts]
    assert found == [(1, 1, "ended"), (2, 1, "interrupted"), (2, 2, "running")]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(st.uuids(), st.lists(st.integers(0, 99), max_size=40))
def test_whatever_is_pressed_the_journal_gives_the_same_session(opened, study, name, choices):
    session = opened(name.hex)
    for choice in choices:
        actions = [each for each in session.actions() if each != "measure"]
        do(session, actions[choice % len(actions)])
        counted = [each.trial for each in session.history.attempts if each.counts]
        assert counted == [*range(1, len(counted) + 1)] and len(counted) <= 2
    reread = study.participant(name.hex).history()
    assert json.dumps(vars(reread), default=vars) == json.dumps(vars(session.history), default=vars)


@pytest.mark.parametrize("ratings", [None, {"helpful": 1}, {"helpful": 8, "quick": 1}])
def test_ratings_that_do_not_fit_are_refused_and_can_be_given_again(opened, ratings):
    do(session := opened(), "go_on", "start", "end")
    with pytest.raises(InputError, match="from 1 to 7"):
        session.act("rate", {"ratings": ratings}, 0)
    do(session, "rate")
    with pytest.raises(InputError, match="cannot be done now"):
        do(session, "rate")


def test_the_check_finds_the_trackers_error_on_a_moving_head_and_the_correction_ends_it(opened):
    session, wearer = opened(), RehearsalScene(target_picture(), 2)
    found = measure(session, wearer)
    assert (
        found["error_deg"] == pytest.approx(2.25, abs=0.1) and found["corrected_error_deg"] < 0.15
    )
    do(session, "correct", "start", "end", "rate", "check")
    assert measure(session, wearer)["error_deg"] < 0.15
    do(session, "go_on")
    (attempt,) = session.history.attempts
    assert attempt.gaze_error_deg < 0.15 > attempt.gaze_error_after_deg
    assert opened().controls().gaze_shift_x == pytest.approx(-28 / 1600, abs=0.001)


def test_a_look_elsewhere_is_not_corrected_and_a_missing_target_is_named(opened):
    session, wearer = opened(), RehearsalScene(target_picture(), 2)
    wearer.gaze_target = "cup"
    assert measure(session, wearer)["error_deg"] > 20 and "correct" not in session.actions()
    wearer.pixels = lambda _: np.zeros((600, 800, 3), np.uint8)
    assert "saw the target in 0 of 10 frames" in measure(session, wearer)["fault"]


def test_the_dot_is_found_through_a_wide_lens_with_half_the_target_hidden():
    lens = replace(LENS, distortion=(-0.13, 0.11, 0, 0, 0, 0.17, 0.05, 0.03))
    rows, columns = np.mgrid[:600, :800] + 0.5
    rays = lens.rays(np.dstack([columns / 800, rows / 600]))
    dot = np.array([0.45, 0.25, 1])
    on_sheet = ((rays[:, :2] / rays[:, 2:] - dot[:2]) * 1800 + (600, 420)).astype(int)
    sheet = np.pad(target_picture(), ((1, 1), (1, 1), (0, 0)), constant_values=255)
    sheet[:, 700:] = 255
    x, y = (on_sheet + 1).clip(0, (1201, 841)).T
    pixels = sheet[y, x].reshape(600, 800, 3)
    assert find_target(pixels, lens) == pytest.approx(
        lens.project(dot[None] / np.linalg.norm(dot))[0], abs=0.003
    )


def test_two_targets_in_view_are_none():
    pixels = RehearsalScene(target_picture()).pixels(0).copy()
    x, y = WALL_POSITIONS_PX["target"]
    pixels[:360, :480] = pixels[y - 200 : y + 160, x - 260 : x + 220]
    assert find_target(pixels, LENS.resized(1600, 1200)) is None


def test_blinks_and_samples_that_never_came_are_both_lost_gaze():
    loss = GazeLoss(0)
    for sample in (
        stare(0, 5, 0.5, 0.5) + stare(5, 6, 0.5, 0.5, valid=False) + stare(8, 10, 0.5, 0.5)
    ):
        loss.add(sample)
    assert loss.share(to_ns(10)) == pytest.approx(0.3, abs=0.01)


def test_delays_count_from_the_end_of_speech_to_the_first_word_and_the_first_sound():
    talk, asked = Conversation(), said(10, "What is this?")
    partial = Answer("q1", asked.start_ns, asked.text, Status.PARTIAL, "A")
    talk.add_answer(partial, asked.end_ns + to_ns(0.4))
    talk.add_question(asked)
    talk.add_answer(replace(partial, status=Status.ANSWERED, text="A cup."), to_ns(12))
    talk.add_answer(partial, to_ns(13))
    sound = AudioChunk(asked.start_ns, 1000, np.r_[np.zeros(70), np.ones(9) * 900].astype(np.int16))
    talk.add_speech(sound, asked.end_ns + to_ns(0.8))
    assert talk.add_speech(sound, to_ns(20)) is None
    found = talk.exchanges[asked.start_ns].fields()
    assert [found[k] for k in ("answer", "first_word_ms", "first_audible_ms")] == [
        "A cup.",
        400,
        870,
    ]


def test_health_names_closed_eyes_a_warning_and_a_node_that_has_gone_quiet():
    health = HealthMonitor(["synchronizer", "device", "vlm"])
    health.add("vlm", Report(0, False, "", {}))
    for second in (9, 10):
        counts = {"frames": 30 * second, "gaze samples": 200 * second}
        health.add("synchronizer", Report(second, False, "", counts))
    health.add("device", Report(10, False, "The battery is at 9%.", {}))
    assert [tuple(each.values()) for each in health.lights(10, False)] == [
        ("Video", "30 Hz", True),
        ("Gaze", "200 Hz, 0% tracked", False),
        ("Device", "The battery is at 9%.", False),
        ("Model", "not answering", False),
    ]
