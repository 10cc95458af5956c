"""Config and experiment files as people type them, and damaged at random."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askgaze.configuration import configured
from gaze_core.errors import InputError
from gaze_lab.evaluation.experiment import read_experiment

RIG = "headset: neon\naddress: 192.168.1.20\nbackup: on\nstall_s: 2.5\nkeyframes: 3\n"
EXPERIMENT = (Path(__file__).parents[2] / "experiments" / "answers.yaml").read_text()
YAML_FRAGMENTS = [
    *"[]{}:,-?&*!|>'\"#\n\t\0", ": ", "- ", "~", "&a ", "*a", "<<: ", "!!set ", "!!int ", "!!bool ",
    "!!binary ", ": 2026-13-45\n", ": 1:30\n", ": .inf\n", ": .nan\n", ": 0x_\n", "9" * 5000,
]  # fmt: skip


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("configs") / "typed.yaml"


def read_rig(path):
    return configured([str(path)], {})


def test_a_config_from_a_windows_editor_is_the_same_config(path):
    path.write_text(RIG)
    clean = read_rig(path)
    path.write_text("\ufeff# Our rig\r\n\r\n" + RIG.upper().replace("\n", " \r\n\r\n"))
    assert read_rig(path) == clean
    assert clean["backup"] is True


def test_on_off_and_no_are_booleans_only_for_boolean_settings(path):
    path.write_text("backup: on\nSpeak: OFF\nlanguage: no\n")
    assert read_rig(path) == {"backup": True, "speak": "off", "language": "no"}


@pytest.mark.parametrize("name", ["2026-12-26", "2026-13-45", "007", "12:30", "1.10", "no", "7"])
def test_a_folder_keeps_the_name_that_was_typed(path, name):
    path.write_text(f"record: {name}\nrho: .5\nkeyframes: 010\n")
    assert read_rig(path) == {"record": name, "rho": 0.5, "keyframes": 10}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (RIG + "backup: off\n", "line 6.*backup is given twice"),
        ("stall_s: 2,5\n", "stall_s is '2,5', but must be a number"),
        ("address:\n", "address is empty"),
        pytest.param("- " * 3000, "nested too deep", id="nested"),
        ("Our rig\n" + RIG, "line 2: not YAML"),
    ],
)
def test_an_invalid_config_is_refused_with_the_reason(path, text, message):
    path.write_text(text)
    with pytest.raises(InputError, match=message):
        read_rig(path)


@pytest.mark.parametrize(
    ("text", "read"), [(RIG, read_rig), (EXPERIMENT, read_experiment)], ids=["rig", "experiment"]
)
@given(rng=st.randoms(use_true_random=False))
def test_a_damaged_config_is_either_read_or_refused_by_its_file_name(path, text, read, rng):
    for _ in range(rng.randint(1, 3)):
        separators = [index for index, character in enumerate(text) if character in ": \n"]
        start = rng.choice(separators or [0]) + rng.randint(0, 2)
        text = text[:start] + rng.choice(YAML_FRAGMENTS) + text[start + rng.choice([0, 0, 1, 8]) :]
    path.write_text(text)
    try:
        assert isinstance(read(path), dict) or read(path).conditions
    except InputError as error:
        assert str(error).startswith(str(path))
