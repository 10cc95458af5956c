"""Coding, agreement, the export, blurring and deletion. The browser's test has the whole path."""

import csv
import io
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage import data

from askgaze.console.coding_console import CodingConsole
from askgaze.console.conversation import Exchange
from gaze_core.errors import InputError
from gaze_core.records import Answer, Status
from gaze_lab.datasets.coded_study import CodedStudy, with_corrected_transcript
from gaze_study.agreement import kappa, paired_overlap
from gaze_study.export import study_tables
from gaze_study.face_blurring import FaceBlurrer
from making import run, said

FORMULA = '=HYPERLINK("x"), 1/2\n007'


@pytest.fixture
def done(study, opened):
    """With gaze, 007 rates 3 points higher, and P2 one. Each asks twice in a first attempt."""
    for name, gain in [("007", 3), ("P2", 1)]:
        session = opened(name)
        session.act("go_on", {}, 0)
        for start_s, last in [(1, "repeat"), (11, "end"), (21, "end")]:
            session.act("start", {}, start_s * 10**9)
            with_gaze = session.history.last.condition == "with gaze"
            asked = said(start_s, "What is these?")
            text = "A mug." if with_gaze else FORMULA
            answer = Answer("q", asked.start_ns, asked.text, Status.ANSWERED, text)
            session.add_question(Exchange(asked, answer, None, asked.end_ns + 10**9).fields(), 0)
            session.act(last, {}, (start_s + 5) * 10**9)
            if last == "end":
                session.act("rate", {"ratings": {"helpful": 2 + gain * with_gaze, "quick": 4}}, 0)
        session.act("note", {"text": f"-{name} sneezed"}, 0)
    return study


def code(study, coder, place, answer="cup", box=(0.1, 0.1, 0.5, 0.5), excluded=False):
    mark = {"transcript": "What is this?", "answer": answer, "boxes": [box]}
    form = {"place": place, "marks": [mark], "excluded": excluded, "reason": "Noise." * excluded}
    CodingConsole(study, coder).act("save", form)


def test_the_export_has_a_row_a_trial_and_text_stays_text(done, capfd):
    code(done, "A", 0)
    status, printed, _ = run(capfd, "export", done.folder)
    with (done.folder / "export" / "trials.csv").open(encoding="utf-8-sig", newline="") as file:
        first, second, *_ = rows = list(csv.DictReader(file))
    assert status == 0 and [row["attempt"] for row in rows] == ["2", "1", "2", "1"]
    expected = {"question": "What is this?", "heard": "What is these?", "right": "1"}
    assert (expected | {"first_audible_ms": "1000", "rating_helpful": "5"}).items() < first.items()
    assert (second["answer"], second["notes"]) == (f"'{FORMULA}", "'-007 sneezed")
    assert "| rating_helpful | with gaze | whole view | 2 | 2.0 | 1.0 | 3.0 |" in printed
    with zipfile.ZipFile(done.folder / "export" / "study.xlsx") as book:
        assert b"<f>" not in book.read("xl/worksheets/sheet1.xml")
        texts = book.read("xl/sharedStrings.xml").decode()
    assert "<t>007</t>" in texts and FORMULA in texts


def test_coders_agreement_and_either_ones_exclusion(done):
    for place, answer in enumerate(["cup", "cat", "cup", "cat"]):
        code(done, "A", place, answer)
    code(done, "B", 0, "a Mug", (0.1, 0.1, 0.5, 0.3))
    code(done, "B", 1, "dog")
    code(done, "B", 1, "kitten", (0.6, 0.6, 0.9, 0.9))
    code(done, "B", 2, excluded=True)
    tables = study_tables(done)
    (found,) = tables["agreement"]
    assert (found["trials"], found["box_overlap"], found["answer_kappa"]) == (3, 0.25, 1)
    assert [row["excluded"] for row in tables["trials"]] == [0, 0, 1, 0]
    names = CodedStudy(done.folder, "").names()
    assert len(names) == 3 and len(CodedStudy(done.folder, "A").names()) == 4
    code(done, "A", 0, "saucer")
    assert [*map(str.__eq__, names, CodedStudy(done.folder, "").names())] == [False, True, True]


def test_a_coder_is_shown_no_condition_answer_or_other_coders_mark(done):
    code(done, "A", 0, "teapot")
    shown = str(CodingConsole(done, "B").state({}))
    assert "What is these?" in shown and "bag-1" in shown, "the missing bag is named"
    assert not any(each in shown for each in ("with gaze", "A mug", "teapot"))


@pytest.mark.parametrize("box", [(0, 0, 2, 1), (0.5, 0, 0.5, 1), (0, 0, np.nan, 1), (0, 0, 1)])
def test_a_box_that_is_none_is_not_saved(done, box):
    with pytest.raises(ValueError):
        code(done, "A", 0, box=box)
    with pytest.raises(InputError, match="no trial is coded"):
        CodedStudy(done.folder, "")


def test_kappa_and_overlap_on_worked_cases():
    pairs = [("y", "y")] * 20 + [("y", "n")] * 5 + [("n", "y")] * 10 + [("n", "n")] * 15
    assert kappa(pairs) == pytest.approx(0.4) and kappa([(1, 1)] * 3) is None
    left, right = (0, 0, 0.2, 0.2), (0.5, 0.5, 1, 1)
    assert (
        paired_overlap([left, right], [right, left]) == 1
        and paired_overlap([left, right], [right]) == 0.5
    )


@given(st.lists(st.sampled_from(["What", "is", "this?", "um", "that", "–"]), min_size=1))
def test_a_corrected_transcript_has_its_words_in_order_within_the_speech(words):
    heard = said(5, "What is these um")
    times = [
        t
        for w in with_corrected_transcript(heard, " ".join(words)).words
        for t in (w.start_ns, w.end_ns)
    ]
    assert len(times) == 2 * len(words)
    assert sorted([heard.start_ns, *times, heard.end_ns]) == [heard.start_ns, *times, heard.end_ns]


def test_a_misheard_word_gives_its_time_to_the_right_one():
    heard = said(5, "Is these bigger than that?")
    mended = with_corrected_transcript(heard, "Is this bigger than that?")
    assert [w.start_ns for w in mended.words] == [w.start_ns for w in heard.words]


def test_a_face_is_blurred_also_in_the_frames_beside_it_and_nothing_else_is():
    photograph, faces = data.astronaut(), FaceBlurrer()
    unseen = np.random.default_rng(0).integers(256, size=photograph.shape, dtype=np.uint8)
    before, blurred, _, later = (
        e for _, e in faces.blurred(enumerate([unseen, photograph, unseen, unseen]))
    )
    face, suit = np.s_[90:160, 185:265], np.s_[350:, :300]
    assert np.abs(np.diff(blurred[face].astype(int), axis=1)).max() < 12 > before[face].std() / 2
    assert (blurred[suit] == photograph[suit]).all() and (later == unseen).all()


def test_forgetting_asks_first_and_the_next_participant_takes_the_free_order(
    done, capfd, monkeypatch, tmp_path
):
    run(capfd, "export", done.folder, "--out", tmp_path / "for the statistician")
    monkeypatch.setattr("sys.stdin", io.StringIO("yes\n007\n"))
    assert run(capfd, "forget", done.folder, "--participant", "007")[0] == 2
    assert len(done.participants()) == 2
    assert run(capfd, "forget", done.folder, "--participant", "007")[0] == 0
    left = b"".join(path.read_bytes() for path in tmp_path.rglob("*.*") if path.suffix != ".xlsx")
    assert b"007 sneezed" not in left and left.count(b"P2 sneezed") == 2
    assert done.enrol("P3", 0).history().enrolment["order"] == 1
