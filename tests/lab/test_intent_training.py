"""Retraining the intent classifier with a user's own sentences."""

import re
from random import Random

import pytest

from gaze_core.errors import InputError
from gaze_core.nlu import Act, parse
from gaze_core.nlu.labels import LABELS, Role
from gaze_lab.intent import training
from gaze_lab.intent.own_examples import read_own_examples
from gaze_lab.intent.patterns import pattern_examples
from gaze_tracker.queries import QueryBuilder


def test_the_patterns_give_every_label_and_leave_no_notation_behind():
    examples = pattern_examples()
    assert {label for each in examples for label in each.labels} == set(LABELS)
    assert [each.text for each in examples if set(each.text) & set("{}|$[]<>()")] == []
    short = re.compile(r"(put|place|move|set|drop) (this|that|it) t?here[.!]?")
    roles = {each.roles for each in examples if short.fullmatch(each.text)}
    assert roles == {(Role.NONE, Role.THING, Role.DESTINATION)}


def test_a_users_sentence_changes_its_own_act_and_not_the_others(tmp_path, monkeypatch):
    few = Random(0).sample(pattern_examples(), 600)
    monkeypatch.setattr(training, "pattern_examples", lambda: few)
    (examples := tmp_path / "mine.yaml").write_text("stop:\n  - Red light on bench two.\n")
    training.train(out := tmp_path / "mine.safetensors", examples)
    read = QueryBuilder.pick({"intent_classifier": str(out)}).read
    assert parse("Red light on bench two.").act is not Act.STOP
    assert read("Red light on bench two.").act is Act.STOP
    texts = "What is this?", "Pick that up.", "Yes."
    assert [read(text).act for text in texts] == [Act.ASK, Act.COMMAND, Act.ACCEPT]


@pytest.mark.parametrize(
    "content",
    [
        "stop: [Belay that, 'No']",
        "\ufeffSTOP:\r\n- Belay  that\r\n-\r\n- No\r\n",
        "Stop: |\n Belay that\n\n No",
    ],
)
def test_the_file_of_examples_may_be_typed_in_several_ways(tmp_path, content):
    (path := tmp_path / "mine.yaml").write_bytes(content.encode())
    assert [each[:2] for each in read_own_examples(path)] == [
        ("Belay that", ("stop",)),
        ("No", ("stop",)),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [("halt: [Now]", "'halt' is not one of"), ("stop:", "0 sentences"), ("stop:\n- a: b", "colon")],
)
def test_a_bad_file_of_examples_is_refused(tmp_path, content, cause):
    (path := tmp_path / "mine.yaml").write_text(content)
    with pytest.raises(InputError, match=cause):
        read_own_examples(path)


def test_a_file_that_is_no_classifier_is_refused(tmp_path):
    (path := tmp_path / "mine.safetensors").write_text("stop: [Now]")
    with pytest.raises(InputError, match="cannot read a classifier"):
        parse("What is this?", str(path))
