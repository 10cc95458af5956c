"""Gaze tables and question files, as spreadsheets and people save them."""

import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaze_core.errors import InputError
from gaze_core.records import GazeSample, Utterance
from gaze_tracker.recordings.gaze_table import read_gaze_table
from gaze_tracker.recordings.questions_file import read_questions
from gaze_tracker.recordings.settings import GazeTableSettings

CLEAN = "time_s,x_px,y_px\n0.125,400,300.5\n0.25,,\n0.5,800,600\n"
PRO_LAB = """Recording timestamp [µs]|Sensor|Gaze point X [MCS px]|Gaze point Y [MCS px]|Gaze point X [MCS norm]|AOI hit [a]|AOI hit (a)
125000|Eye Tracker|400|300,5|0,25|0|0
130000|Gyroscope||||0|0
250000|Eye Tracker||||0|0
500000|Eye Tracker|800|600|0,5|0|0
""".replace("|", "\t")  # noqa: E501
RUN = "".join(f"{step / 10},5,20\n" for step in range(30))
SAMPLES = [
    GazeSample(125_000_000, 0.25, 300.5 / 1200),
    GazeSample(250_000_000, 0, 0, valid=False),
    GazeSample(500_000_000, 0.5, 0.5),
]


@pytest.fixture(scope="module")
def save_file(tmp_path_factory):
    def save(content, name="table.csv"):
        path = tmp_path_factory.mktemp("table") / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


def read_gaze(path, **settings):
    return list(read_gaze_table(path, 1600, 1200, GazeTableSettings(**settings)))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ", ").upper(),
        "Pilot 3, Tuesday\n\n" + CLEAN.replace("\n0.5", "\n,,\n\n0.5"),
        CLEAN.replace(",,", ",NA,NaN"),
        *(
            CLEAN.replace(",,", f",{mark},{mark}")
            for mark in ("0", "0.0", "-1", "-32768", "1e8", ".")
        ),
        *(
            f"time_s,x_px,y_px,{name}\n0.125,400,300.5,{good}\n0.25,9,9,{lost}\n0.5,800,600,{good}\n"
            for name, good, lost in [
                ("Valid", "True", "FALSE"),
                ("validity", "1", "0"),
                ("blink id", "", "12"),
                ("Validity left,Validity right", "Valid,Invalid", "Invalid,Invalid"),
            ]
        ),
        PRO_LAB,
        PRO_LAB.replace("Sensor", "Event").replace("Eye Tracker", "").replace("µ", "μ"),
        'Y [px],"X [px]",Time (ms),note\n600,800,500,"a, b"\n300.5,400,125,\n,,250,blink\n',
    ],
)
def test_a_gaze_table_reads_the_same_however_it_was_saved(save_file, content):
    assert read_gaze(save_file(content)) == SAMPLES


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("time_s,x_px,y_px\n", "no row has a gaze position"),
        ("a,b\n1,2\n", "no header"),
        ("time_s,x_px,y_px\n0,1843,20\n", r"line 2: gaze at \(1843, 20\) is outside the 1600×1200"),
        ("time_s,x_px,y_px\n0,0.5,0.4\n1,0.51,0.4\n", "--gaze-unit"),
        ("time_s,x_px,y_px\n0,left,20\n", "line 2: x_px is 'left'"),
        ("time_s,x_px,y_px\n#REF!,5,20\n1,5,20\n", "line 2: time_s is '#REF!'"),
        ("time_s,x_px,y_px\n,5,20\n", "line 2: time_s"),
        ("time_s,x_px,y_px\n0,5,20,5,7\n", "5 cells under 3 columns"),
        ('time_s,x_px,y_px\n0.5,"1,200",20\n', "decimals or thousands"),
        ("time,x,y\n0,5,5\n", "--time-unit .* and --gaze-unit"),
        ("time_s,norm_pos_x,norm_pos_y\n0,0.5,0.5\n", "--gaze-origin"),
        ("time_s,x_px,y_px\n" + RUN * 2, "line 32: time goes back from 2.9 to 0 s"),
        ("subject,t_s,x_px,y_px\nA,0,5,5\nB,1,5,5\n", "line 3: subject changes from 'A' to 'B'"),
        ("time_s,x_px,y_px\n0,5,20\n1700000000,5,20\n0.1,5,20\n", "line 3: its time"),
        (
            "time_s,x_px,y_px\n" + "0,0.5,0.4\n" * 30 + "1,1.03,-0.1\n2,9,9\n",
            "--gaze-unit fraction",
        ),
        ("time_s,x_px,y_px,a,b,c\n1,25,80,14,60,33\n2,05,80,13,59,48\n", "line 3.*decimal comma"),
        ("time_ms,x_px,y_px,a,b\n20,80,14,60,33\n40,80,03,59,48\n", "line 3.*decimal comma"),
        ("time_ms;x_px;y_px\n0;980;5\n10;1.020;5\n", "line 3: x_px is '1.020' among whole numbers"),
        ("time_s,x_px,y_px,x_px\n0,5,5,6\n", "two columns are named x_px"),
        ("Zeit,Blick X,Blick Y\n0,5,5\n", "--time-column, --x-column and --y-column"),
        (b"\xff\xd8\xff\xe0", "not UTF-8"),
    ],
)
def test_a_bad_gaze_table_is_explained(save_file, content, message):
    with pytest.raises(InputError, match=message):
        read_gaze(save_file(content))


def test_flags_resolve_ambiguous_column_names(save_file):
    flags = {"time_unit": "ms", "gaze_unit": "fraction", "gaze_origin": "bottom_left"}
    samples = read_gaze(
        save_file("t,x,y\n900,0.5,0.25\n920,0.5,1\n"), time_zero="first_row", **flags
    )
    assert samples == [GazeSample(0, 0.5, 0.75), GazeSample(20_000_000, 0.5, 0)]


def test_flags_name_any_other_columns_and_their_units_come_from_the_header(save_file):
    table = save_file("Zeit [ms];POR X [px];POR Y [px]\n125;400;300,5\n250;0;0\n500;800;600\n")
    names = {"time_column": "zeit", "x_column": "POR X [px]", "y_column": "POR Y"}
    assert read_gaze(table, **names) == SAMPLES
    with pytest.raises(InputError, match="both --x-column and --y-column"):
        read_gaze(table, x_column="POR X")


@pytest.mark.parametrize("values", [(0.99, 0.05, 0.6), (99, 5, 60)])
def test_a_low_confidence_is_a_lost_sample(save_file, values):
    rows = "".join(f"{time},5,5,{value}\n" for time, value in enumerate(values))
    samples = read_gaze(save_file("time_s,x_px,y_px,confidence\n" + rows))
    assert [sample.valid for sample in samples] == [True, False, True]


def test_a_few_samples_outside_the_frame_are_accepted(save_file):
    samples = read_gaze(save_file("time_s,x_px,y_px\n0,10,10\n1,-20,10\n2,10,10\n"))
    assert [sample.in_frame for sample in samples] == [True, False, True]


@given(st.text('0123456789.,;-e"\n\t naifx\0'))
def test_any_text_under_a_header_is_read_or_explained(save_file, body):
    for header, read in [
        ("time_s,x_px,y_px", read_gaze),
        ("start_s,end_s,text", lambda p: read_questions(p, 0)),
    ]:
        path = save_file(f"{header}\n{body}")
        try:
            assert read(path)
        except InputError as error:
            assert str(error).startswith(str(path))


@pytest.mark.parametrize(
    "content",
    [
        'start_s,end_s,text\n1,2.5,"Well, what is this?"\n',
        "Questions\nText;Start_s;End_s\nWell, what is this?;1;2,5\n;;\n",
        '\ufeff{"start_s": 1, "end_s": 2.5, "text": "Well, what is this?"}\n\n',
    ],
)
def test_question_times_count_from_the_first_frame(save_file, content):
    assert read_questions(save_file(content), 7) == [
        Utterance(10**9 + 7, 2_500_000_007, "Well, what is this?", scripted=True)
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("start_s,end_s,text\n", "no questions"),
        ("start_s,end_s,text\n3,2,Why?\n", "line 2: start_s is 3 and end_s is 2"),
        ("start_s,end_s,text\n,2,Why?\n", "start_s is empty"),
        ("start_s,end_s,text\n1,2,\0\n", "no text"),
        ('start_s,end_s,text\n1,2,"Why?\n3,4,How?\n', "line 3"),
        ('{"start_s": 1, "end_s": 2, "text": "Why?"}\n[1]\n', "line 2"),
        pytest.param('{"text": ' + "[" * 5000, "line 1", id="nested"),
    ],
)
def test_bad_questions_are_explained(save_file, content, message):
    with pytest.raises(InputError, match=message):
        read_questions(save_file(content), 0)


@pytest.mark.parametrize(
    "content",
    [
        "time_s,duration_s,x_px,y_px\n0,1.3,400,300\n1.4,0.1,800,600\n",
        "start timestamp [ns];Duration [ms];fixation x [px];fixation y [px]\n0;1300;400;300\n1400000000;100;800;600\n",  # noqa: E501
        "start_ms,end,x_px,y_px\n1400,1500,800,600\n0,1300,400,300\n",
    ],
)
def test_a_table_of_fixations_gives_gaze_for_as_long_as_each_lasts(save_file, content):
    assert [each.x for each in read_gaze(save_file(content))] == [0.25] * 130 + [0.5] * 10


def test_a_duration_beside_each_sample_adds_none(save_file):
    rows = "".join(f"{step / 50},300,400,300\n" for step in range(15))
    assert len(read_gaze(save_file("time_s,duration,x_px,y_px\n" + rows))) == 15


@pytest.mark.parametrize(
    ("column", "cell", "cause"),
    [("duration", 300, "duration has no unit"), ("end_s", 1, "line 2: .* lasts -1.00 s")],
)
def test_an_unclear_or_impossible_duration_is_refused(save_file, column, cell, cause):
    with pytest.raises(InputError, match=cause):
        read_gaze(save_file(f"time_s,{column},x_px,y_px\n2,{cell},400,300\n"))


def test_a_table_takes_under_250_bytes_a_row_to_read(save_file):
    rows = "".join(f"{step / 200:.3f},812.4,603.1\n" for step in range(30_000))
    path = save_file("time_s,x_px,y_px\n" + rows)
    tracemalloc.start()
    count, (_, peak) = len(read_gaze(path)), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 30_000
    assert peak < 250 * count


def test_a_table_of_too_many_rows_is_refused_before_any_is_parsed(save_file):
    with pytest.raises(InputError, match="limit of 5,000,000 rows"):
        read_gaze(save_file("time_s,x_px,y_px\n" + "x\n" * 5_100_000))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", ["What’s this café sign?", "Wie groß ist das?"])
def test_questions_are_read_as_excel_saves_them(save_file, text, encoding):
    path = save_file(f"start_s;end_s;text\r\n1,0;1,8;{text}\r\n".encode(encoding))
    assert [each.text for each in read_questions(path, 0)] == [text]


@pytest.mark.parametrize(
    "cells", ["Okay, what is this?", "Okay,what is it?,P1", "Hm, read this,P1"]
)
def test_a_question_that_spills_into_a_spare_column_is_refused(save_file, cells):
    with pytest.raises(InputError, match=r"line 2: .* may go on in the next cell"):
        read_questions(save_file(f"start_s,end_s,text,speaker,notes\n1,2,{cells}\n"), 0)


@pytest.mark.parametrize(
    "row", ["1,2,Read this,P1,ok", "1, 2, Read this, P1", '1,2,"Read this",P1']
)
def test_columns_after_the_question_are_left_alone(save_file, row):
    (question,) = read_questions(save_file(f"start_s,end_s,text,speaker,notes\n{row}\n"), 0)
    assert question.text == "Read this"


def test_an_overlong_question_is_refused_with_its_line(save_file):
    with pytest.raises(InputError, match="line 2: the question is over the limit of 4000"):
        read_questions(save_file(f"start_s,end_s,text\n1,2,{'why ' * 1001}\n"), 0)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Vad är det här?", "cp1252"),
        ("Что это?", "cp1251"),
        ("Τι είναι αυτό;", "cp1253"),  # noqa: RUF001
        ("これは何ですか", "cp932"),
    ],
)
def test_a_code_page_that_is_in_no_doubt_is_read(save_file, text, encoding):
    path = save_file(f"start_s,end_s,text\r\n1,2,{text}\r\n".encode(encoding))
    assert [each.text for each in read_questions(path, 0)] == [text]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Perché è così?", "cp1252"),
        ("Bu şey nedir?", "cp1254"),
        ("Şu dağ hangisi?", "cp1254"),
        ("Kas tas ir, šī lieta?", "cp1257"),
    ],
)
def test_a_file_that_two_code_pages_read_differently_is_refused(save_file, text, encoding):
    path = save_file(f"start_s;end_s;text\r\n1,0;1,8;{text}\r\n".encode(encoding))
    with pytest.raises(InputError, match=r"may say '.+' or '.+'\. Save it as UTF-8"):
        read_questions(path, 0)
