"""What the model sees of a question that names its own subject."""

from dataclasses import replace

import pytest

from gaze_core.records import Box
from gaze_vlm.framing import Framing, choose_view
from gaze_vlm.grounding import GroundedObject, Grounding, Source
from gaze_vlm.settings import MethodSettings
from making import quadrants, query_about

FOUND = GroundedObject("", Source.MASK, Box(0, 0, 9, 9), Box(0, 0, 9, 9))


@pytest.mark.parametrize(
    ("question", "fit", "is_unseen", "framing"),
    [
        ("What colour is the door?", 0, False, Framing.OBJECT),
        ("What colour is the door?", 0, True, Framing.SCENE),
        ("What colour is the door?", 4, True, Framing.OBJECT),
        ("What is on the table?", 4, False, Framing.SCENE),
        ("What is next to this?", 4, False, Framing.NAMED_SURROUNDINGS),
    ],
)
def test_a_landmark_or_a_doubtful_find_gets_the_whole_frame(question, fit, is_unseen, framing):
    grounding = Grounding((replace(FOUND, phrase_fit=fit, is_unseen=is_unseen),))
    query = query_about(quadrants(), question=question)
    assert choose_view(query, grounding, MethodSettings()).framing is framing
