"""What the model sees of a question that names its own subject."""

from dataclasses import replace

import pytest

from gaze_core.records import Box, TurnKind
from gaze_vlm.dialogue.declining import decline
from gaze_vlm.dialogue.turn import Request, Turn
from gaze_vlm.framing import Framing, choose_view
from gaze_vlm.grounding import GroundedObject, Grounding, Source
from gaze_vlm.settings import MethodSettings
from making import quadrants, query_about

FOUND = GroundedObject("", Source.MASK, Box(0, 0, 9, 9), Box(0, 0, 9, 9))


@pytest.mark.parametrize(
    ("question", "fit", "is_unseen", "framing"),
    [
        ("What colour is the door?", 0, False, Framing.SURROUNDINGS),
        ("What colour is this door?", 0, False, Framing.OBJECT),
        ("What colour is the door?", 0, True, Framing.SCENE),
        ("What colour is the door?", 4, True, Framing.SURROUNDINGS),
        ("What is hanging on the door?", 4, True, Framing.SCENE),
        ("What is to the right of the door?", 4, True, Framing.SCENE),
        ("Is the door open?", 4, True, Framing.OBJECT),
        ("What does the sign say?", 0, True, Framing.PRINT),
        ("What is on the table?", 4, False, Framing.SCENE),
        ("How many chairs are there?", 4, False, Framing.SCENE),
        ("How many of these are there?", 4, False, Framing.NAMED_SURROUNDINGS),
        ("What is next to this?", 4, False, Framing.NAMED_SURROUNDINGS),
    ],
)
def test_a_landmark_or_a_doubtful_find_gets_the_whole_frame(question, fit, is_unseen, framing):
    grounding = Grounding((replace(FOUND, phrase_fit=fit, is_unseen=is_unseen),))
    query = query_about(quadrants(), question=question)
    assert choose_view(query, grounding, MethodSettings()).framing is framing


@pytest.mark.parametrize(
    ("question", "is_absent", "reply"),
    [
        ("What colour is the table?", False, ""),
        ("What colour is the table?", True, "I don't see any table here."),
        ("Wipe the table.", False, "I don't see any table here."),
        ("The table is my workbench.", False, "I don't see any table here."),
    ],
)
def test_only_a_question_goes_on_without_its_object(question, is_absent, reply):
    query = query_about(quadrants(), question=question)
    missed = Grounding((replace(FOUND, phrase="table", phrase_fit=-2, is_absent=is_absent),))
    turn = Turn(TurnKind.NEW, Request(TurnKind.NEW, query, query), missed)
    assert decline(turn) == reply
    assert not turn.published
