"""Parsing replies against a schema, and constrained decoding with a real small model."""

import pytest

from gaze_lab.structured_output.local_chat_model import LocalChatModel
from gaze_lab.structured_output.schema import parse_reply

INSTRUCTIONS = "Note what the user has."


@pytest.fixture(scope="module")
def model():
    return LocalChatModel("HuggingFaceTB/SmolLM2-135M-Instruct", max_tokens=40)


@pytest.mark.parametrize(
    ("reply", "fields"),
    [
        ('Sure: ```{"N": 2.0, "Say": "Two {Cats}"}```', {"n": "2", "say": "Two {Cats}"}),
        (
            '{"n": 1, "say": "a"} No: {"form": {"n": "2", "say": "b\\n c"}}',
            {"n": "2", "say": "b c"},
        ),
        ('{"n": 3, "say": "a"}', None),
        ('{"n": 1, "say": null}', None),
        ('{"n": 1, "say": "a', None),
    ],
)
def test_the_last_valid_object_in_a_reply_is_read_whatever_surrounds_it(reply, fields):
    assert parse_reply(reply, {"n": ("1", "2"), "say": ()}) == fields


def test_a_real_small_model_chooses_the_values_that_match_the_message(model):
    schema = {"animal": ("dog", "cat"), "count": tuple(map(str, range(11)))}
    cats = model.generate(INSTRUCTIONS, "I have 10 cats.", schema)
    assert cats == {"animal": "cat", "count": "10"}
    assert model.generate(INSTRUCTIONS, "I have 10 dogs.", schema)["animal"] == "dog"


def test_a_real_small_model_writes_a_text_field(model):
    fields = model.generate(INSTRUCTIONS, "I have a tiger.", {"animal": (), "colour": ()})
    assert "tiger" in fields["animal"].lower().split()
    assert fields["colour"]
