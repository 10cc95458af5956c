"""Whole conversations about real photographs: through the synchronizer, grounding and the model."""

import re

import cv2
import pytest

from gaze_core import images
from gaze_core.records import GazeSample, TurnKind
from gaze_lab.offline import photograph_query, recording_queries
from gaze_tracker.queries import QueryBuilder
from gaze_tracker.recordings.questions_file import read_questions
from gaze_tracker.recordings.source import open_recording
from gaze_vlm.answerer import answer
from gaze_vlm.dialogue import Conversation
from gaze_vlm.models.interface import NoModel
from gaze_vlm.settings import MethodSettings
from making import Wearer, asked, feed, holds, said

FIELD, DESK, STALL, COURT = 524291, 516008, 407574, 406129
BALLPARK, STREET, STAND = 352259, 106499, 331799
BIG_DOG, SMALL_DOG, FRISBEE = (FIELD, 0.75, 0.6), (FIELD, 0.2, 0.73), (FIELD, 0.125, 0.3)
MOUSE, KEYBOARD, LAPTOP = (DESK, 0.455, 0.8), (DESK, 0.36, 0.6), (DESK, 0.68, 0.25)
FREE_SPOT, BANANAS, PLAYER = (DESK, 0.75, 0.9), (STALL, 0.6, 0.53), (COURT, 0.61, 0.55)
WANDERING = [(DESK, x, y) for x in (0.1, 0.5, 0.9) for y in (0.1, 0.4, 0.95)]
SETTINGS = MethodSettings(max_new_tokens=10)


@pytest.fixture
def wearer(data, smolvlm):
    return Wearer(data / "coco" / "images", smolvlm)


def chosen(outcome, among):
    """For each object, those of the places `among` that its box holds."""
    return [
        [place for place in among if holds(found.box, 640 * place[1], 480 * place[2])]
        for found in outcome.objects
    ]


def says(outcome, words):
    return re.search(rf"\b({words})\b", outcome.text.lower())


ON_THE_DESK, IN_THE_FIELD = (MOUSE, KEYBOARD, LAPTOP), (BIG_DOG, SMALL_DOG, FRISBEE)


def test_pick_it_up_means_the_new_object_that_the_wearer_stares_at(wearer):
    compared = wearer.say("Is this any bigger than that?", KEYBOARD, LAPTOP, answered=False)
    assert chosen(compared, ON_THE_DESK) == [[KEYBOARD], [LAPTOP]]
    picked = wearer.say("Pick it up.", MOUSE, answered=False)
    assert chosen(picked, ON_THE_DESK) == [[MOUSE]]
    assert picked.turn is TurnKind.GAZE_MOVED
    assert "settled on something else" in picked.notices[0]


def test_it_stays_with_the_object_while_gaze_wanders_or_rests_on_it(wearer):
    (mouse,) = wearer.say("What is this?", MOUSE, answered=False).objects
    for places in (WANDERING, [(DESK, 0.47, 0.82)]):
        again = wearer.say("Is it wireless?", *places, answered=False)
        assert again.turn is TurnKind.SAME_OBJECT
        assert [(each.id, each.box) for each in again.objects] == [(mouse.id, mouse.box)]


def test_is_it_ripe_means_the_bananas_in_a_new_scene(wearer):
    wearer.say("What is this?", BIG_DOG, answered=False)
    ripe = wearer.say("Is it ripe?", BANANAS)
    assert chosen(ripe, [BANANAS]) == [[BANANAS]]
    assert ripe.turn is TurnKind.SCENE_CHANGED
    assert ripe.prompt.startswith("Is it ripe?")
    assert says(wearer.say("What is it?", BANANAS), "bananas?|plantains?")


def test_put_that_there_gives_the_mouse_and_the_spot(wearer):
    put = wearer.say("Put that there.", MOUSE, FREE_SPOT, answered=False)
    assert chosen(put, ON_THE_DESK) == [[MOUSE], []]
    assert put.objects[1].is_place
    assert put.objects[1].box[:2] == pytest.approx((480, 432), abs=2)


def test_put_it_there_moves_the_last_object_while_gaze_is_on_the_destination(wearer):
    wearer.say("What is this?", MOUSE, answered=False)
    put = wearer.say("Put it over there.", FREE_SPOT, answered=False)
    assert chosen(put, ON_THE_DESK) == [[MOUSE], []]
    assert [each.is_place for each in put.objects] == [False, True]


def test_no_the_other_one_asks_again_about_the_other_object(wearer):
    assert says(wearer.say("What is this?", KEYBOARD), "keyboard")
    corrected = wearer.say("No, the other one.", KEYBOARD, MOUSE)
    assert chosen(corrected, ON_THE_DESK) == [[MOUSE]]
    assert corrected.turn is TurnKind.CORRECTION
    assert corrected.question == "No, the other one."
    assert says(corrected, "mouse")


def test_i_mean_the_whole_thing_widens_a_part_to_its_object(wearer):
    (banana,) = wearer.say("Pick this up.", BANANAS, answered=False).objects
    assert not holds(banana.box, 220, 340)
    (bunch,) = wearer.say("I mean the whole thing.", BANANAS, answered=False).objects
    assert holds(bunch.box, *banana.box[:2])
    assert holds(bunch.box, 220, 340)


@pytest.mark.parametrize(
    "text",
    ["Not the dog, the blue thing, what is that?", "Nicht der Hund, das blaue Ding, was ist das?"],
)
def test_words_choose_the_blue_thing_over_the_dog_and_reach_the_model(wearer, text):
    blue = wearer.say(text, SMALL_DOG, SMALL_DOG, FRISBEE, SMALL_DOG, method="referent")
    assert chosen(blue, IN_THE_FIELD) == [[FRISBEE]]
    assert text in blue.prompt
    assert says(blue, "frisbee|disc")


def test_what_is_he_doing_is_answered_from_the_scene(wearer):
    action = wearer.say("What is he doing?", PLAYER)
    assert chosen(action, [PLAYER]) == [[PLAYER]]
    assert says(action, "tennis")


def test_what_is_next_to_the_mouse_is_not_the_mouse(wearer):
    neighbour = wearer.say("What's next to this?", MOUSE)
    assert chosen(neighbour, ON_THE_DESK) == [[MOUSE]]
    assert says(neighbour, "keyboard|laptop|computer")


def test_the_real_painting_is_named(data, smolvlm):
    units = {"time_unit": "ms", "time_zero": "first_row", "gaze_origin": "top_left"}
    recording = open_recording({"recording": str(data / "recordings" / "video_and_tsv"), **units})
    (query,) = recording_queries(recording, [asked(0.8, 1.8)], QueryBuilder())
    painting = answer(query, smolvlm, SETTINGS)
    (found,) = painting.objects
    assert found.box.x1 < 1240  # The canvas ends there.
    assert found.box.x1 - found.box.x0 > 400
    assert says(painting, "painting|picture|poster")


def test_these_two_are_both_dogs(wearer):
    both = wearer.say("Which of these two is bigger?", SMALL_DOG, BIG_DOG, answered=False)
    assert chosen(both, IN_THE_FIELD) == [[SMALL_DOG], [BIG_DOG]]


def test_the_thing_just_looked_at_is_not_what_gaze_is_on_now(wearer):
    wearer.look(2, KEYBOARD)
    wearer.look(1.2, MOUSE)
    wearer.look(0.3, FREE_SPOT)
    wearer.look(4, LAPTOP)
    earlier = wearer.say("What was that thing I just looked at?", LAPTOP)
    assert chosen(earlier, ON_THE_DESK) == [[MOUSE]]
    assert earlier.turn is TurnKind.LOOK_BACK
    assert says(earlier, "mouse")


def test_thanks_get_no_answer_and_leave_the_conversation_as_it_was(wearer):
    first = wearer.say("What is this?", MOUSE)
    thanks = wearer.say("Okay, thanks.", LAPTOP)
    assert (thanks.turn, thanks.status) == (TurnKind.ACKNOWLEDGEMENT, "answered")
    assert (thanks.text, thanks.objects, thanks.generated_tokens) == ("", (), 0)
    more = wearer.say("Tell me more.", LAPTOP)
    assert [each.id for each in more.objects] == [first.objects[0].id]
    assert says(more, "mouse")
    assert len(more.text.split()) > 5


def test_with_ask_back_off_the_likelier_candidate_is_chosen_and_the_other_is_a_runner_up(wearer):
    outcome = wearer.say("What is this?", *[MOUSE, KEYBOARD] * 3, answered=False, ask_back=False)
    assert outcome.turn is TurnKind.NEW
    (found,) = outcome.objects
    assert holds(found.runners_up[0].box, 290, 384) != holds(found.box, 290, 384)


def test_a_written_question_about_two_close_candidates_is_not_asked_back(wearer, tmp_path):
    path, glances = tmp_path / "questions.csv", [MOUSE, KEYBOARD] * 3
    path.write_text("start_s,end_s,text,word_starts_s\n1.2,2.1,What is this?,1.2 1.5 1.8\n")
    wearer.look(1.2, *glances)
    wearer.look(0.9, *glances)
    wearer.look(0.2, KEYBOARD)
    queries = feed(wearer._synchronizer, [*read_questions(path, 0), said(1.2, "What is this?")])
    written, spoken = (answer(q, NoModel(), SETTINGS, conversation=Conversation()) for q in queries)
    assert spoken.turn is TurnKind.ASK_BACK
    assert written.turn is TurnKind.NEW


def test_two_close_candidates_are_asked_about_and_the_reply_is_used(wearer):
    asked_back = wearer.say("What is this?", *[MOUSE, KEYBOARD] * 3)
    assert asked_back.turn is TurnKind.ASK_BACK
    assert sorted(asked_back.text.lower().rstrip("?").split(" or ")) == [
        "the keyboard",
        "the mouse",
    ]
    (picture,) = map(images.decode, asked_back.views)
    is_outline = cv2.inRange(picture, (150, 130, 0), (255, 230, 70))
    outlines, _ = cv2.findContours(is_outline, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    hulls = [cv2.convexHull(each) for each in outlines]  # A name may cover part of an outline.
    outlined = [
        any(cv2.pointPolygonTest(hull, (960 * x, 720 * y), False) > 0 for hull in hulls)
        for _, x, y in ON_THE_DESK
    ]
    assert outlined == [True, True, False]
    chosen_one = wearer.say("Keyboard.", LAPTOP)
    assert chosen_one.turn is TurnKind.CHOICE
    assert chosen(chosen_one, ON_THE_DESK) == [[KEYBOARD]]
    assert says(chosen_one, "keyboard")


def test_asking_what_it_says_keeps_the_object(wearer):
    wearer.say("What is this?", KEYBOARD, answered=False, ask_back=False)
    for text in ("What does it say?", "What colour would you say it is?"):
        outcome = wearer.say(text, *WANDERING, answered=False)
        assert outcome.turn is TurnKind.SAME_OBJECT
        assert chosen(outcome, ON_THE_DESK) == [[KEYBOARD]]


def test_a_question_that_is_taken_back_is_not_answered(wearer):
    outcome = wearer.say("What's this, no wait, what's that?", MOUSE, KEYBOARD)
    assert chosen(outcome, ON_THE_DESK) == [[KEYBOARD]]
    assert says(outcome, "keyboard")


def test_two_questions_in_one_breath_get_two_names(wearer):
    outcome = wearer.say("What is this, and what's that?", MOUSE, KEYBOARD)
    assert chosen(outcome, ON_THE_DESK) == [[MOUSE], [KEYBOARD]]
    assert re.fullmatch(r".* a (\w+ )?mouse, and then a keyboard\.", outcome.text)


def test_these_are_a_heap_and_no_choice_of_two(wearer):
    upper, lower = (STALL, 0.45, 0.3), (STALL, 0.6, 0.53)
    outcome = wearer.say("Are these ripe?", *[upper, lower] * 3)
    assert outcome.turn is TurnKind.NEW
    assert chosen(outcome, (upper, lower)) == [[upper, lower]]
    assert outcome.prompt.startswith("Are these ripe?")


def test_a_choice_of_two_is_put_to_the_model_by_their_names(wearer):
    outcome = wearer.say("Which is bigger, this one or that one?", MOUSE, MOUSE, MOUSE, KEYBOARD)
    assert re.search(r"bigger, the (\w+ )?mouse or the keyboard\?", outcome.prompt)
    assert says(outcome, "mouse|keyboard")


def test_prices_that_are_not_in_view_are_not_guessed(wearer):
    outcome = wearer.say("Which is cheaper, this one or that one?", MOUSE, MOUSE, MOUSE, KEYBOARD)
    assert outcome.text == "I can't read a price for each of them."


def test_what_a_gadget_is_called_is_its_name(wearer):
    assert re.fullmatch(
        r"That's a (\w+ )?mouse\.", wearer.say("What's this gadget called?", MOUSE).text
    )


def test_among_several_people_the_model_sees_the_one_looked_at(wearer):
    batter, catcher = (BALLPARK, 0.2, 0.4), (BALLPARK, 0.68, 0.45)
    outcome = wearer.say("What is he doing?", batter)
    (region,), (view,) = outcome.regions, map(images.decode, outcome.views)

    def is_shown(x, y):
        scale = len(view) / (region.x1 - region.x0)
        column, row = int((640 * x - region.x0) * scale), int((480 * y - region.y0) * scale)
        return column < len(view) and bool((view[row, column] != 128).any())

    assert [is_shown(x, y) for _, x, y in (batter, catcher)] == [True, False]
    assert says(outcome, "batting|swinging")


def test_a_no_with_gaze_held_still_does_not_offer_a_part_of_the_same_object(wearer):
    wearer.say("What is this?", BIG_DOG, answered=False)
    again = wearer.say("No, not that one.", BIG_DOG)
    assert (again.text, again.objects) == ("Which one do you mean? Look at it, or describe it.", ())
    other = wearer.say("This one.", SMALL_DOG)
    assert chosen(other, IN_THE_FIELD) == [[SMALL_DOG]]


def test_any_description_can_choose(wearer):
    woman, man = (STREET, 0.37, 0.47), (STREET, 0.74, 0.42)
    for text, meant in (("the guy in the blue polo shirt", man), ("the blonde lady", woman)):
        outcome = wearer.say(f"Tell me about {text}.", *[woman, man] * 2, answered=False)
        assert chosen(outcome, (woman, man)) == [[meant]]


@pytest.mark.parametrize("text", ["Hand me the cup.", "What colour is the cup?"])
def test_words_that_fit_nothing_in_view_publish_nothing(wearer, text):
    outcome = wearer.say(text, (STREET, 0.37, 0.47))
    assert (outcome.text, outcome.objects) == ("I don't see any cup here.", ())
    assert outcome.command is None


@pytest.mark.parametrize(
    ("photograph", "name"), [(30752, "truck"), (243204, "oven"), (99053, "dining table")]
)
def test_a_thing_that_only_a_closer_search_shows_is_not_denied(data, photograph, name):
    frame = images.read_photograph(data / "coco" / "images" / f"{photograph:012}.jpg")
    gaze = [GazeSample(step * 5_000_000, 0.5, 0.5) for step in range(400)]
    query = photograph_query(frame, gaze, f"What colour is the {name}?", QueryBuilder())
    assert answer(query, NoModel(), SETTINGS).text == ""


@pytest.mark.parametrize(
    "part",
    [
        (STREET, 0.74, 0.42),
        (STREET, 0.68, 0.27),
        (COURT, 0.61, 0.55),
        (STAND, 0.2, 0.52),
        (BALLPARK, 0.2, 0.4),
    ],
)
def test_a_person_or_a_hand_is_never_proposed_as_a_thing(wearer, part):
    outcome = wearer.say("Pick that up.", part)
    assert outcome.text == "That looks like a person, so I won't pass that on."
    assert (outcome.command, outcome.objects) == (None, ())


@pytest.mark.parametrize(
    ("text", "gaze", "relation", "proposal"),
    [
        ("Put the mouse on the keyboard.", [MOUSE], "on", "The mouse, onto the keyboard?"),
        ("Put the mouse on the keyboard.", [KEYBOARD], "on", "The mouse, onto the keyboard?"),
        ("Put that next to the keyboard.", [MOUSE, KEYBOARD], "next_to", "next to the keyboard?"),
        ("Put that on this.", [MOUSE, MOUSE, KEYBOARD], "on", "onto the keyboard?"),
    ],
)
def test_a_destination_may_be_another_object(wearer, text, gaze, relation, proposal):
    outcome = wearer.say(text, *gaze)
    command = outcome.command
    assert chosen(outcome, (MOUSE, KEYBOARD)) == [[MOUSE], [KEYBOARD]]
    assert (command.object, command.destination) == outcome.objects
    assert (command.action, command.relation, command.state) == ("put", relation, "proposed")
    assert outcome.text.endswith(proposal)


def test_a_person_may_be_a_recipient(wearer):
    suitcase, woman = (STREET, 0.58, 0.77), (STREET, 0.37, 0.47)
    outcome = wearer.say("Give that to her.", suitcase, woman)
    assert chosen(outcome, (suitcase, woman)) == [[suitcase], [woman]]
    assert (outcome.command.action, outcome.command.relation) == ("give", "to")
