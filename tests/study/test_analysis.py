"""Coding, inter-rater agreement, the export, face blurring and deletion."""

import csv
import io
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage import data

from askgaze.console.coding_console import CodingConsole
from askgaze.console.conversation_log import LoggedExchange
from askgaze.console.study_coding import StudyCoding
from gaze_core.errors import InputError
from gaze_core.records import Answer, Status
from gaze_lab.datasets.coded_study import CodedStudy
from gaze_lab.datasets.coding import with_corrected_transcript
from gaze_study.agreement import cohens_kappa, matched_iou
from gaze_study.copy_log import log_copy
from gaze_study.deletion import forget
from gaze_study.export import study_tables
from gaze_study.face_blurring import FaceBlurrer
from making import run, said

FORMULA = '=HYPERLINK("x"), 1/2\n007'


@pytest.fixture
def completed_study(study, open_session):
    """Two participants, who each repeat their first trial.

    With gaze, participant 007 rates 3 points higher, and P2 rates 1 point higher.
    """
    for name, gain in [("007", 3), ("P2", 1)]:
        session = open_session(name)
        session.act("go_on", {}, 0)
        for start_s, ending in [(1, "repeat"), (11, "end"), (21, "end")]:
            session.act("start", {}, start_s * 10**9)
            with_gaze = session.state.condition == "with gaze"
            question = said(start_s, "What is these?")
            text = "A mug." if with_gaze else FORMULA
            answer = Answer("q", question.start_ns, question.text, Status.ANSWERED, text)
            exchange = LoggedExchange(question, answer, 600, question.end_ns + 10**9)
            session.add_question(exchange.to_json(), 0)
            session.act(ending, {}, (start_s + 5) * 10**9)
            if ending == "end":
                session.act("rate", {"ratings": {"helpful": 2 + gain * with_gaze, "quick": 4}}, 0)
        session.act("note", {"text": f"-{name} sneezed"}, 0)
    return study


def code_trial(study, coder, index, answer="cup", box=(0.1, 0.1, 0.5, 0.5), excluded=False):
    mark = {"transcript": "What is this?", "answer": answer, "boxes": [box]}
    form = {"index": index, "marks": [mark], "excluded": excluded, "reason": "Noise." * excluded}
    CodingConsole(StudyCoding(study, coder)).act("save", form)


def test_the_export_has_a_row_for_each_trial_and_text_stays_text(completed_study, capfd):
    code_trial(completed_study, "A", 0)
    status, output, _ = run(capfd, "export", completed_study.folder)
    assert status == 0
    assert "| rating_helpful | with gaze | whole view | 2 | 2.0 | 1.0 | 3.0 |" in output

    export = completed_study.folder / "export"
    with (export / "trials.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["attempt"] for row in rows] == ["2", "1", "2", "1"]
    expected = {
        "question": "What is this?",
        "heard": "What is these?",
        "right": "1",
        "first_word_ms": "600",
        "first_audible_ms": "1000",
        "rating_helpful": "5",
    }
    assert {column: rows[0][column] for column in expected} == expected
    assert rows[1]["answer"] == f"'{FORMULA}"
    assert rows[1]["notes"] == "'-007 sneezed"

    with zipfile.ZipFile(export / "study.xlsx") as workbook:
        assert b"<f>" not in workbook.read("xl/worksheets/sheet1.xml")
        strings = workbook.read("xl/sharedStrings.xml").decode()
    assert "<t>007</t>" in strings
    assert FORMULA in strings


@pytest.fixture
def double_coded_study(completed_study):
    """Coder A codes all four trials. Coder B codes three, revises one, and excludes another."""
    for index, answer in enumerate(["cup", "cat", "cup", "cat"]):
        code_trial(completed_study, "A", index, answer)
    code_trial(completed_study, "B", 0, "a Mug", (0.1, 0.1, 0.5, 0.3))
    code_trial(completed_study, "B", 1, "dog")
    code_trial(completed_study, "B", 1, "kitten", (0.6, 0.6, 0.9, 0.9))
    code_trial(completed_study, "B", 2, excluded=True)
    return completed_study


def test_agreement_uses_each_coders_last_save_and_accepts_synonyms(double_coded_study):
    (agreement,) = study_tables(double_coded_study)["agreement"]
    assert agreement["trials"] == 3
    assert agreement["box_overlap"] == 0.25
    assert agreement["answer_kappa"] == 1


def test_a_trial_is_excluded_if_either_coder_excludes_it(double_coded_study):
    assert [row["excluded"] for row in study_tables(double_coded_study)["trials"]] == [0, 0, 1, 0]
    assert len(CodedStudy(double_coded_study.folder, "").names()) == 3
    assert len(CodedStudy(double_coded_study.folder, "A").names()) == 4


def test_only_a_recoded_trial_is_scored_again(double_coded_study):
    before = CodedStudy(double_coded_study.folder, "").names()
    code_trial(double_coded_study, "A", 0, "saucer")
    after = CodedStudy(double_coded_study.folder, "").names()
    assert after[0] != before[0]
    assert after[1:] == before[1:]


def test_a_coder_is_shown_no_condition_answer_or_other_coders_annotation(completed_study):
    code_trial(completed_study, "A", 0, "teapot")
    state = CodingConsole(StudyCoding(completed_study, "B")).state({})
    assert state["questions"][0]["transcript"] == "What is these?"
    assert "bag-1" in state["recording_error"]
    assert "with gaze" not in str(state)
    assert "A mug" not in str(state)
    assert "teapot" not in str(state)


@pytest.mark.parametrize("box", [(0, 0, 2, 1), (0.5, 0, 0.5, 1), (0, 0, np.nan, 1), (0, 0, 1)])
def test_an_invalid_box_is_not_saved(completed_study, box):
    with pytest.raises(ValueError):
        code_trial(completed_study, "A", 0, box=box)
    with pytest.raises(InputError, match="no trial is coded"):
        CodedStudy(completed_study.folder, "")


def test_kappa_matches_a_worked_example_and_is_undefined_for_a_single_label():
    pairs = [("y", "y")] * 20 + [("y", "n")] * 5 + [("n", "y")] * 10 + [("n", "n")] * 15
    assert cohens_kappa(pairs) == pytest.approx(0.4)
    assert cohens_kappa([(1, 1)] * 3) is None


def test_boxes_are_matched_in_any_order_and_an_unmatched_box_counts_as_zero():
    left, right = (0, 0, 0.2, 0.2), (0.5, 0.5, 1, 1)
    assert matched_iou([left, right], [right, left]) == 1
    assert matched_iou([left, right], [right]) == 0.5


@given(st.lists(st.sampled_from(["What", "is", "this?", "um", "that", "–"]), min_size=1))
def test_a_corrected_transcript_has_its_words_in_order_within_the_speech(words):
    original = said(5, "What is these um")
    corrected = with_corrected_transcript(original, " ".join(words))
    assert len(corrected.words) == len(words)
    word_stamps_ns = [t for word in corrected.words for t in (word.start_ns, word.end_ns)]
    stamps_ns = [original.start_ns, *word_stamps_ns, original.end_ns]
    assert stamps_ns == sorted(stamps_ns)


def test_a_corrected_word_takes_the_time_of_the_word_that_it_replaces():
    original = said(5, "Is these bigger than that?")
    corrected = with_corrected_transcript(original, "Is this bigger than that?")
    assert [w.start_ns for w in corrected.words] == [w.start_ns for w in original.words]


def test_a_face_is_blurred_in_its_frame_and_the_adjacent_ones_and_nothing_else_is():
    portrait = data.astronaut()
    noise = np.random.default_rng(0).integers(256, size=portrait.shape, dtype=np.uint8)
    video = FaceBlurrer().blur_video(enumerate([noise, portrait, noise, noise]))
    previous, blurred, _, two_frames_later = (pixels for _, pixels in video)
    face, body = np.s_[90:160, 185:265], np.s_[350:, :300]
    assert np.abs(np.diff(blurred[face].astype(int), axis=1)).max() < 12
    assert previous[face].std() < 24
    assert (blurred[body] == portrait[body]).all()
    assert (two_frames_later == noise).all()


def test_forgetting_asks_first_and_the_next_participant_takes_the_free_order(
    completed_study, capfd, monkeypatch, tmp_path
):
    folder = completed_study.folder
    run(capfd, "export", folder, "--out", tmp_path / "for the statistician")
    monkeypatch.setattr("sys.stdin", io.StringIO("yes\n007\n"))
    assert run(capfd, "forget", folder, "--participant", "007")[0] == 2
    assert len(completed_study.participants()) == 2

    assert run(capfd, "forget", folder, "--participant", "007")[0] == 0
    paths = [path for path in tmp_path.rglob("*.*") if path.suffix != ".xlsx"]
    remaining = b"".join(path.read_bytes() for path in paths)
    assert b"007 sneezed" not in remaining
    assert remaining.count(b"P2 sneezed") == 2
    assert completed_study.enrol("P3", 0).load_state().enrolment["order"] == 1


def test_forgetting_reaches_experiment_results_and_the_reports_made_from_them(study, tmp_path):
    results, report = (tmp_path / "results").resolve(), (tmp_path / "report").resolve()
    results.mkdir()
    report.mkdir()
    log_copy(study.folder, "results", results)
    log_copy(results, "report", report)
    cleaned = []
    list(forget(study, study.enrol("P1", 0), lambda *arguments: cleaned.append(arguments)))
    assert cleaned == [("results", results, "P1"), ("report", report, "P1")]
