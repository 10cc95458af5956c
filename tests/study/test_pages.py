"""The console's pages in a real browser, as people really click on them."""

import json
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from askgaze.console.coding_console import CodingConsole
from askgaze.console.health import HealthMonitor
from askgaze.console.live_console import LiveConsole
from askgaze.console.routes import console_server
from askgaze.console.study_coding import StudyCoding
from gaze_core.local_server import free_port
from gaze_study.trials import completed_trials
from lab_files import JPEG
from making import run

expect.set_options(timeout=120_000)


@pytest.fixture
def open_page(browser):
    """Serves a console, and opens a page of it."""
    errors = []

    def open_page(console, path="/"):
        server = stack.enter_context(console_server(console, free_port()).in_background())
        page = browser.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(server.url + path)
        return page

    with ExitStack() as stack:
        yield open_page
    assert errors == []


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def slow_double_click(page, name):
    """The page has changed by the second click, so that may land on another button."""
    button(page, name).wait_for()
    box = button(page, name).bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        page.wait_for_timeout(450)


def live_console(session):
    return LiveConsole(HealthMonitor(["synchronizer"]), session, None, list, print, lambda _: None)


def coding_console(study, coder):
    return CodingConsole(StudyCoding(study, coder))


def coders(study):
    return [sorted(trial.codes) for trial in completed_trials(study)]


def events(study, kind):
    lines = (study.participant("P1").folder / "journal.jsonl").read_text().splitlines()
    return [event for event in map(json.loads, lines) if event["event"] == kind]


def code_everything(page):
    for coded in range(4):
        expect(page.locator("#subtitle")).to_contain_text(f"{coded} of 4")
        page.get_by_label("right answer").fill("cup")
        button(page, "Save, and go on").click()
    expect(page.locator("#saved")).to_have_text("Every trial is coded.")


def test_double_clicks_do_one_thing_and_pausing_keeps_half_entered_ratings(
    open_page, open_session, study
):
    session = open_session()
    for action in ("go_on", "start", "end"):
        session.act(action, {}, 0)
    desk = open_page(console := live_console(session))
    desk.get_by_text("Enter the participant's ratings here").click()
    (chosen := desk.locator("fieldset").first.get_by_text("6")).click()
    slow_double_click(desk, "Pause capture")
    expect(button(desk, "Resume capture")).to_be_visible()
    expect(chosen).to_have_attribute("aria-pressed", "true")
    assert (len(events(study, "paused")), len(events(study, "resumed"))) == (1, 0)

    desk.get_by_label("Note").fill("Sneezed")
    button(desk, "Add note").dblclick()
    expect(desk.locator("#notes")).to_contain_text("Sneezed")
    booth = open_page(console, "/participant")
    for scale in booth.locator("fieldset").first, booth.locator("fieldset").last:
        scale.get_by_text("3").click()
    button(booth, "Done").dblclick()
    expect(booth.locator("h1")).to_have_text("Paused")
    assert booth.locator("#error").is_hidden()
    assert len(events(study, "note")) == len(events(study, "trial_rated")) == 1


def test_discarding_a_finished_trial_asks_first_and_can_be_undone_and_a_note_is_corrected(
    open_page, open_session, study
):
    session = open_session()
    for action in ("go_on", "start", "note", "end", "skip_rating"):
        session.act(action, {"text": "Sneeezed"}, 0)
    desk = open_page(live_console(session))
    button(desk, "Repeat the last trial").click()  # With no handler, the dialog is dismissed.
    desk.on("dialog", lambda dialog: dialog.accept("Sneezed"))
    button(desk, "Edit").click()
    expect(desk.locator("#notes")).to_contain_text("Trial 1: Sneezed")
    assert [trial.notes for trial in completed_trials(study)] == [["Sneezed"]]

    button(desk, "Repeat the last trial").click()
    expect(desk.locator("#stage")).to_contain_text("Trial 1 of 2: next")
    button(desk, "Undo: keep the last trial").click()
    expect(desk.locator("#stage")).to_contain_text("Trial 2 of 2: next")
    assert len([*completed_trials(study)]) == 1


def test_the_last_frame_is_not_shown_as_live_and_the_header_fits_a_narrow_window(
    open_page, open_session, tmp_path
):
    (console := live_console(open_session())).set_overlay(JPEG)
    desk = open_page(console)
    desk.set_viewport_size({"width": 480, "height": 900})
    expect(desk.get_by_text("No video is arriving")).to_be_visible()
    expect(desk.locator("#overlay")).to_have_css("opacity", "0.3")
    desk.screenshot(path=tmp_path / "narrow.png")
    assert desk.locator("#subtitle").bounding_box()["height"] < 30
    assert desk.evaluate("document.documentElement.scrollWidth") <= 480


def test_a_tab_left_open_across_a_restart_cannot_save_as_another_coder(open_page, completed_study):
    page = open_page(console := coding_console(completed_study, "A"))
    page.get_by_label("right answer").fill("cup")
    console.__init__(StudyCoding(completed_study, "B"))
    button(page, "Save, and go on").click()
    expect(page.locator("#error")).to_contain_text("Nothing was saved")
    assert coders(completed_study) == [[]] * 4


def test_a_forgotten_participant_leaves_the_coding_page_and_gets_no_save(
    open_page, completed_study, capfd
):
    page = open_page(console := coding_console(completed_study, "A"))
    expect(page.locator("#task")).to_contain_text("Their task")
    assert "007" in page.locator("#trials").inner_text()
    stale = console.state({})
    run(capfd, "forget", completed_study.folder, "--participant", "007", "--yes")
    expect(page.locator("body")).not_to_contain_text("007")
    form = {"key": stale["key"], "marks": stale["questions"], "excluded": True, "reason": ""}
    origin = page.url.rstrip("/")
    assert (
        page.request.post(f"{origin}/act/save", data=form, headers={"Origin": origin}).status == 409
    )
    assert coders(completed_study) == [[]] * 2


def test_ticking_and_unticking_codes_nothing_and_a_coded_trial_can_be_cleared(
    open_page, completed_study
):
    page = open_page(coding_console(completed_study, "A"))
    page.on("dialog", lambda dialog: dialog.accept())
    expect(page.locator("#subtitle")).to_contain_text("0 of 4")
    page.get_by_label("Exclude").check()
    page.get_by_label("Exclude").uncheck()
    page.get_by_label("Trial", exact=True).select_option(index=1)
    expect(page.locator("#task")).to_contain_text("007 sneezed")
    assert coders(completed_study) == [[]] * 4

    page.get_by_label("right answer").fill("cup")
    button(page, "Save, and go on").click()
    expect(page.locator("#subtitle")).to_contain_text("1 of 4")
    assert coders(completed_study) == [[], ["A"], [], []]
    page.get_by_label("Trial", exact=True).select_option(index=1)
    button(page, "Clear my coding").click()
    expect(page.locator("#subtitle")).to_contain_text("0 of 4")
    assert coders(completed_study) == [[]] * 4


def test_two_coders_who_work_at_once_both_see_their_agreement(open_page, completed_study):
    pages = [open_page(coding_console(completed_study, coder)) for coder in "AB"]
    for page in pages:
        code_everything(page)
    for page in pages:
        expect(page.locator("#agreement")).to_contain_text("A and B")
