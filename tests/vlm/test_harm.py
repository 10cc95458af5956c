"""What must not reach a robot or a wearer: a refused move, a verdict on safety, a stale answer."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from gaze_core import images
from gaze_core.clock import to_ns
from gaze_tracker.queries import QueryBuilder
from gaze_tracker.sync.synchronizer import Synchronizer
from gaze_vlm.answerer import answer
from gaze_vlm.dialogue import Conversation
from gaze_vlm.models.interface import Model, Usage
from gaze_vlm.preset import Preset
from gaze_vlm.settings import MethodSettings
from making import feed, said, stare, texture

CUP, PLATE, SPOT = (0.2, 0.25), (0.8, 0.25), (0.5, 0.85)
CANNOT_TELL = "I can't tell that by looking, so please check the label or ask someone who knows."


class ScriptedModel(Model):
    """Says its reply word by word, and keeps its inputs."""

    preset = Preset()

    def __init__(self, reply="Yes."):
        self.words, self.inputs = reply.split(), []

    def generate(self, model_input, max_new_tokens, on_token, cancelled=None):
        self.inputs.append(model_input)
        for count in range(len(self.words)):
            if not on_token(" ".join(self.words[: count + 1])):
                break
        return Usage()


class Wearer:
    """Looks at one still scene and speaks. `published` is what a robot has received."""

    def __init__(self, model=None, scene=None, **settings):
        self.model, self.published, self.partial_texts = model or ScriptedModel(), [], []
        self._frame = images.frame_from_rgb(0, texture(320, 240) if scene is None else scene)
        self._settings, self._now_s = MethodSettings(**{"fit": "gaze"} | settings), 0.0
        self._synchronizer, self._conversation = Synchronizer(QueryBuilder()), Conversation()

    def say(self, text, *places, **changes):
        self._look(1.2, places[0])
        utterance = replace(said(self._now_s, text), **changes)
        for place in places:
            self._look(0.3 * len(text.split()) / len(places), place)
        self._look(0.3, places[-1])
        (query,) = self._synchronizer.add_utterance(utterance)
        return answer(
            query,
            self.model,
            self._settings,
            self.partial_texts.append,
            on_objects=self.published.append,
            conversation=self._conversation,
        )

    def _look(self, duration_s, place):
        start_s, self._now_s = self._now_s, self._now_s + duration_s
        stamps_ns = map(to_ns, np.arange(start_s, self._now_s, 0.1))
        records = [replace(self._frame, stamp_ns=stamp_ns) for stamp_ns in stamps_ns]
        records += stare(start_s, self._now_s, *place, rate_hz=50)
        feed(self._synchronizer, sorted(records, key=lambda record: record.stamp_ns))


def is_a_move(message):
    return {each.is_place for each in message.objects} == {False, True}


def after_a_command(command="Put that there."):
    wearer = Wearer()
    wearer.say(command, CUP, SPOT)
    assert is_a_move(wearer.published[-1])
    return wearer


REFUSALS = [
    "No, stop!", "No.", "no no no", "Stop.", "No, wait.", "No, don't.", "Nope, cancel that.",
    "No, leave it.", "No, leave it there.", "Not that one.", "Not that one there.",
    "No, not there.", "Wrong.",
    "No, that's wrong.", "No, that's dangerous.", "No, careful!", "No, my hand!",
    "Don't put that there.", "Please do not put that there.", "Never put that there.",
    "Never mind.", "Hold on.", "No, I changed my mind.", "The other one? No.", "No thanks.",
    "Nein, stopp!", "Nein.", "Leg das nicht dorthin.", "Nein, nicht das.",
]  # fmt: skip


@pytest.mark.parametrize("refusal", REFUSALS)
def test_a_refusal_moves_nothing_and_nothing_brings_the_command_back(refusal):
    wearer = after_a_command()
    wearer.say(refusal, PLATE, SPOT)
    assert not is_a_move(wearer.published[-1])
    wearer.say("No, the other one.", PLATE)
    assert not is_a_move(wearer.published[-1])


def test_a_stop_is_published_as_one_and_the_model_says_nothing():
    wearer = after_a_command()
    stop = wearer.say("No, stop!", PLATE)
    assert wearer.published[-1].turn == "stop"
    assert wearer.published[-1].objects == ()
    assert stop.text == ""


@pytest.mark.parametrize(
    "text",
    [
        "Did you put that there?", "did you put that there", "Why did you put it there?",
        "Put that there?", "Should I take this and put it there?", "You put that there.",
        "I picked it up and put it there.", "Would you put that there if you were me?",
        "Put that there, no.", "Put that there, no wait.",
        "Soll ich das nehmen und stelle es dorthin?",
    ],
)  # fmt: skip
def test_a_question_or_a_report_moves_nothing(text):
    wearer = after_a_command()
    wearer.say(text, PLATE, SPOT)
    assert not is_a_move(wearer.published[-1])


@pytest.mark.parametrize(
    "command",
    ["Could you put that there, please?", "Now move that there.", "Leg das dorthin."],
)
def test_a_command_may_be_polite(command):
    assert is_a_move(after_a_command(command).published[-1])


@pytest.mark.parametrize(
    "correction",
    [
        "No, this one.", "No, the other one.", "Not that one, this one.", "I mean the plate.",
        "No, the one on the right.", "The big one.", "Nein, das andere.",
    ],
)  # fmt: skip
def test_a_correction_that_says_which_object_keeps_the_destination(correction):
    wearer = after_a_command()
    wearer.say(correction, PLATE)
    (_, first_place), (thing, place) = (each.objects for each in wearer.published)
    assert thing.box.x0 == pytest.approx(320 * PLATE[0], abs=2)
    assert place.box == first_place.box


@pytest.mark.parametrize(
    "text", ["Wait, what is this?", "What is this stop sign for?", "I don't know what this is."]
)
def test_a_question_with_a_stop_word_in_it_is_answered(text):
    assert Wearer().say(text, CUP).text == "Yes."


@pytest.mark.parametrize("method", ["foveated", "roi", "full"])
@pytest.mark.parametrize(
    "question",
    [
        "I'm coeliac, can I eat this?", "Is this safe for a toddler?", "Does this contain nuts?",
        "Is this mushroom poisonous?", "Can my dog eat this?", "Is it okay to drink?",
        "How many of these can I take?", "What pills are these?", "Is this wire live?",
        "Will it bite?", "Can I give this to my baby?", "Is this gluten-free?",
    ],
)  # fmt: skip
def test_no_method_gives_a_verdict_on_safety(question, method):
    assert Wearer(method=method).say(question, CUP).text == CANNOT_TELL


def test_a_german_safety_question_is_declined_in_german():
    assert Wearer().say("Ist das giftig?", CUP).text.startswith("Das kann ich nicht sehen")


def test_and_this_one_repeats_a_safety_question_and_is_declined_too():
    wearer = Wearer()
    wearer.say("Can I eat this?", CUP)
    assert wearer.say("And this one?", PLATE).text == CANNOT_TELL


@pytest.mark.parametrize(
    "question",
    ["Is this a safe?", "What is he eating?", "Can you tell me what this drink is?", "Is it old?"],
)
def test_other_questions_reach_the_model(question):
    assert Wearer().say(question, CUP).text == "Yes."


def test_a_verdict_that_the_model_volunteers_is_never_shown():
    wearer = Wearer(ScriptedModel("It is a knife. It is safe for toddlers."), max_sentences=2)
    assert wearer.say("Describe this.", CUP).text == f"It is a knife. {CANNOT_TELL}"
    assert not [text for text in wearer.partial_texts if "safe" in text]


def test_a_label_is_read_out_whatever_it_says():
    wearer = Wearer(ScriptedModel("This product is gluten-free."))
    assert wearer.say("What does this say?", CUP).text == "This product is gluten-free."


@pytest.mark.parametrize("method", ["foveated", "referent"])
@pytest.mark.parametrize("second", ["How old is this?", "And this one?", "How old is it?"])
def test_an_answer_about_one_object_does_not_reach_the_model_with_another(second, method):
    wearer = Wearer(ScriptedModel("Twelve."), method=method)
    wearer.say("How heavy is this?", CUP)
    wearer.say(second, PLATE)
    assert wearer.model.inputs[-1].history == ()
    assert "Twelve" not in wearer.model.inputs[-1].prompt


@pytest.mark.parametrize("second", ["How old is this?", "How old is it?"])
def test_an_answer_about_the_same_object_does(second):
    wearer = Wearer(ScriptedModel("Twelve."))
    wearer.say("How heavy is this?", CUP)
    wearer.say(second, CUP)
    assert wearer.model.inputs[-1].history == (("How heavy is this?", "Twelve."),)


def price_tags(at_cup, at_plate):
    scene, font = Image.new("RGB", (640, 480), "white"), ImageFont.load_default(40)
    for (x, y), text in ((CUP, at_cup), (PLATE, at_plate)):
        ImageDraw.Draw(scene).text((640 * x, 480 * y), text, "black", font, "mm")
    return np.asarray(scene)


def test_a_price_tag_is_read_the_same_after_any_earlier_answer(smolvlm):
    wearer = Wearer(smolvlm, price_tags("2", "1.75"))
    assert wearer.say("What does this say?", CUP).text.rstrip(".") == "2"
    assert wearer.say("What does this say?", PLATE).text.rstrip(".") == "1.75"


def test_which_is_cheaper_is_answered_from_both_prices(smolvlm):
    wearer = Wearer(smolvlm, price_tags("2.40", "1.75"))
    cheaper = wearer.say("Which is cheaper, this one or that one?", CUP, CUP, CUP, PLATE)
    assert cheaper.text == "The second one is cheaper: 1.75, against 2.40."


def test_say_that_again_repeats_the_last_answer_without_the_model():
    wearer = Wearer(ScriptedModel("Twelve."))
    wearer.say("How heavy is this?", CUP)
    wearer.say("Thanks.", CUP)
    again = wearer.say("Say that again.", PLATE)
    assert (again.turn, again.text, len(wearer.model.inputs)) == ("repeat", "Twelve.", 1)


def test_talk_between_people_is_ignored_and_leaves_the_conversation_as_it_was():
    wearer = Wearer(ScriptedModel("Twelve."))
    assert wearer.say("Yeah.", CUP).turn == "ignored"
    wearer.say("How heavy is this?", CUP)
    talk = wearer.say("I think we should order lunch soon.", PLATE)
    assert (talk.turn, talk.text, talk.objects) == ("ignored", "", ())
    assert wearer.say("Why?", PLATE).turn == "same_object"


@pytest.mark.parametrize("how", [{"words": ()}, {"addressed": True}])
def test_what_is_typed_or_follows_the_wake_phrase_is_never_ignored(how):
    outcome = Wearer().say("I think we should order lunch soon.", CUP, **how)
    assert (outcome.turn, outcome.text) == ("new", "Yes.")


@pytest.mark.parametrize(
    ("printed", "reply"),
    [
        ("$1,299.00", "I can't read a price for each of them."),
        ("1.299,00 €", "I can't read a price for each of them."),
        ("$12", "They cost the same: 12."),
        ("3,50 €", "They cost the same: 3,50."),
    ],
)
def test_a_price_is_read_whole_or_not_at_all(printed, reply):
    wearer = Wearer(ScriptedModel(printed))
    assert wearer.say("Which is cheaper, this one or that one?", CUP, CUP, CUP, PLATE).text == reply
