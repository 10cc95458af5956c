"""The study's file, and who gets what in which order."""

from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaze_core.errors import InputError
from gaze_study.counterbalancing import balanced_orders, plan
from gaze_study.design import read_design
from gaze_study.storage import Study
from making import run

GOOD = "conditions: {a: {method: full}, b: }\ntasks: [Ask about the cup., Ask about the cat.]\n"


@pytest.mark.parametrize("count", range(1, 10))
def test_each_condition_is_equally_often_in_each_place_and_after_each_other(count):
    orders = balanced_orders(range(count))
    places = Counter(pair for order in orders for pair in enumerate(order))
    after = Counter(pair for order in orders for pair in pairwise(order))
    assert len(places) == count**2 and len(set(places.values())) == 1
    assert len(after) == count * (count - 1) and len(set(after.values())) <= 1


@given(st.integers(1, 5), st.integers(1, 4), st.booleans(), st.integers(0, 5))
def test_over_one_round_every_task_meets_every_condition_equally(count, each, shared_out, round_):
    conditions, tasks = [*"ABCDE"[:count]], [f"t{n}" for n in range(count * each)]
    size = len(balanced_orders(conditions))
    plans = [plan(conditions, tasks, shared_out, round_ * size + row) for row in range(size)]
    for own in plans:
        assert Counter(task for _, task in own) == dict.fromkeys(tasks, 1 if shared_out else count)
    met = Counter(trial for own in plans for trial in own)
    assert len(met) == count * len(tasks) and len(set(met.values())) == 1


def test_later_rounds_meet_the_tasks_in_other_orders():
    firsts = {plan("AB", "wxyz", True, number)[0][1] for number in range(8)}
    assert firsts == set("wxyz")


def test_a_file_from_windows_in_other_letter_case_reads_like_a_clean_one(tmp_path):
    (clean := tmp_path / "s.yaml").write_text(GOOD + "rating_points: 5\n")
    expected = read_design(clean)
    text = GOOD.replace("conditions", "Conditions").replace("tasks", "\nTASKS") + "Rating-Points: 5"
    clean.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert read_design(clean) == expected and list(expected.tasks) == ["task 1", "task 2"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("tasks: [a]", "lists no conditions"),
        (GOOD + "rating: {a: b}", "Did you mean 'ratings'"),
        (GOOD + "ratings: {a: [1, 2]}", "rating 'a': expected a sentence"),
        (GOOD + "ratings: {a: x, A: y}", "same name"),
        (GOOD.replace("cat.", "cat., More.") + "tasks_in: one_condition", "3 tasks cannot be"),
        (GOOD.replace("method", "methd"), "condition 'a': 'methd' is not a setting. Did you"),
        (GOOD.replace("method: full", "speak: earphones"), "speak cannot change during a session"),
        (GOOD.replace("method: full", "voice: Ethan"), "needs Qwen2.5-Omni"),
        (GOOD + "settings: {console_port: 0}", "cannot be 0"),
        (GOOD + "rig: nyon", "Did you mean 'neon'"),
    ],
)
def test_a_bad_study_is_refused_before_anyone_is_enrolled(tmp_path, capfd, text, said):
    (path := tmp_path / "s.yaml").write_text(text)
    flags = "--participant", "P1", "--address", "127.0.0.1:9"
    status, _, message = run(capfd, "study", path, *flags)
    assert status == 2 and said in message and not (tmp_path / "s-data").exists()


@pytest.mark.parametrize("name", ["", "../P1", "a b", "-x", ".", "P" * 41])
def test_a_participants_id_is_one_plain_folder_name(study, name):
    with pytest.raises(InputError, match="letters, digits"):
        study.enrol(name, 0)


def test_an_id_in_other_letter_case_is_asked_about(study):
    study.enrol("P1", 0)
    with pytest.raises(InputError, match="There is a participant 'P1'"):
        study.enrol("p1", 0)


def test_the_design_is_fixed_once_somebody_has_met_it(study):
    design = {k: v for k, v in study.design.items() if k != "format_version"}
    turned = design | {"conditions": dict(reversed(design["conditions"].items()))}
    Study.begin(study.folder, turned).enrol("P1", 0)
    Study.begin(study.folder, turned | {"title": "A better title"})
    with pytest.raises(InputError, match="its participants had other conditions"):
        Study.begin(study.folder, design)
