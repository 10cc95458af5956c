"""The act, the kind and the objects' words of an utterance."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaze_core.inference.hub import model_folder
from gaze_core.nlu import Act, Description, Kind, Reference, Use, lexicon, parse, pointing
from gaze_core.nlu.encoder import ENCODER, SentenceEncoder
from gaze_sim.wearer.speech_timing import NAMING_QUESTIONS
from making import asked


def test_the_encoder_agrees_with_transformers():
    import transformers

    text, folder = "qu'est-ce que c'est, the striped allen key?", model_folder(ENCODER)
    inputs = transformers.AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt")
    expected = transformers.AutoModel.from_pretrained(folder)(**inputs).last_hidden_state.detach()
    encoder = SentenceEncoder()
    tokens = encoder.tokenize(text.split())
    assert tokens.ids == inputs.input_ids[0].tolist()
    np.testing.assert_allclose(encoder.encode([tokens])[..., -384:], expected, atol=1e-4)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("What is THIS?", ["this"]),
        ("That’s odd, what is it?", ["that"]),
        ("Is this bigger than that?", ["this", "that"]),
        ("What is this thing that moves?", ["this"]),
        ("What is over there?", ["there"]),
        ("Put that there.", ["that", "there"]),
        ("Could you move this one over here?", ["this", "here"]),
        ("What is that over there?", ["that"]),
        ("Does this go there?", ["this"]),
        ("Not that one, this one.", ["this"]),
        ("What's this, no wait, what's that?", ["that"]),
        ("what's this no wait what's that", ["that"]),
        ("What is this, and what's that?", ["this", "that"]),
        ("Was ist das?", ["das"]),
        ("Leg das dorthin.", ["das", "dorthin"]),
        ("¿Qué es esto?", ["esto"]),
        ("Mets ça là.", ["ça", "là"]),
    ],
)
def test_each_object_referred_to_has_one_pointing_word(text, words):
    assert [each.word for each in parse(text).mentions if each.use is not Use.WITHDRAWN] == words


@given(st.text(max_size=30) | st.sampled_from(NAMING_QUESTIONS), st.floats(0, 5))
def test_untimed_words_fall_within_their_question(text, length_s):
    question = asked(2, 2 + length_s, text + " and this")
    words = pointing.pointing_words(question, parse(question.text))
    assert all(question.start_ns <= word.start_ns <= question.end_ns for word in words)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        *[(text, Kind.NAME) for text in (*NAMING_QUESTIONS, "What is it?")],
        ("What's this gadget called?", Kind.NAME),
        *[(f"What {kind} is this?", Kind.NAME) for kind in ("animal", "food", "dog")],
        ("I can't figure out what that's supposed to be.", Kind.NAME),
        ("Was ist das blaue Ding?", Kind.NAME),
        ("What on earth is that?", Kind.NAME),
        ("What is the one on the left?", Kind.NAME),
        ("Identify the object in front of me.", Kind.NAME),
        ("Where am I?", Kind.SCENE),
        ("Describe this room.", Kind.SCENE),
        ("Is there a dog anywhere around here?", Kind.SCENE),
        ("What is this for?", Kind.OTHER),
        ("Does it fit in that?", Kind.OTHER),
        ("Would this suit the room?", Kind.OTHER),
        ("Where is this made?", Kind.OTHER),
        ("Is that dog black?", Kind.STATE),
        ("Could you describe that to me in a few words?", Kind.OTHER),
        ("Would this be a good present for my sister?", Kind.OTHER),
        ("Do you know where I would usually find this?", Kind.OTHER),
        ("Where did I put my glasses?", Kind.FIND),
        ("What's next to this?", Kind.RELATION),
        ("How many of these are there?", Kind.RELATION),
        ("What is the thing next to this?", Kind.RELATION),
        ("What is the object on the table?", Kind.RELATION),
        ("What is on the table?", Kind.RELATION),
        ("What is on table?", Kind.RELATION),
        ("What is right of sofa?", Kind.RELATION),
        ("What is in front of the blue bag on the bed?", Kind.RELATION),
        ("What is stuck on the fridge?", Kind.RELATION),
        ("What is the green coloured object in front of the mirror?", Kind.NAME),
        ("What is that green coloured thing?", Kind.NAME),
        ("What is in the hands of that woman?", Kind.ACTION),
        ("Was macht dieser Mann?", Kind.ACTION),
        ("What color is it?", Kind.COLOUR),
        ("And what colour is this cup?", Kind.COLOUR),
        ("Could you tell me what colour it is, please?", Kind.COLOUR),
        ("What's its colour?", Kind.COLOUR),
        ("Welche Farbe hat das?", Kind.COLOUR),
        ("What colour is his shirt?", Kind.STATE),
        ("What colour is this man's shirt?", Kind.STATE),
        ("What colour goes with this?", Kind.STATE),
        ("What's the use-by date?", Kind.LABEL),
        ("Who made this?", Kind.LABEL),
        ("What flavor is this?", Kind.LABEL),
        ("What's that word?", Kind.READ),
        ("How much sugar is in it?", Kind.LABEL),
        ("Is it ripe?", Kind.STATE),
    ],
)
def test_a_question_has_one_kind(text, kind):
    assert (parse(text).act, parse(text).kind) == (Act.ASK, kind)


@pytest.mark.parametrize(
    ("text", "reference"),
    [
        ("And what is it for?", Reference.PRONOUN),
        ("Thanks, and what is it for?", Reference.PRONOUN),
        ("Put it there.", Reference.PRONOUN),
        ("Why?", Reference.LAST_OBJECT),
        ("What is it?", Reference.GAZE),
        ("I have never seen one before, what is this?", Reference.GAZE),
        ("What colour is the wall?", Reference.WORDS),
        ("What is the weight?", Reference.GAZE),
        ("Wait, what was that?", Reference.EARLIER_LOOK),
        ("Not this, the one before. What was it?", Reference.EARLIER_LOOK),
    ],
)
def test_the_words_say_how_their_object_is_picked_out(text, reference):
    assert parse(text).reference is reference


@pytest.mark.parametrize(
    ("text", "act"),
    [
        ("Further left.", Act.CORRECT),
        ("Could you check the one to its left instead?", Act.CORRECT),
        ("I didn't mean that one.", Act.REJECT),
        ("Okay, that's not it.", Act.REJECT),
        ("That's not what I'm looking at.", Act.REJECT),
        ("Okay, and this one?", Act.CONTINUE),
        ("Great, thanks a lot.", Act.ACKNOWLEDGE),
        ("Perfect, that's what I needed.", Act.ACKNOWLEDGE),
        ("Um, let me think.", Act.ACKNOWLEDGE),
        ("Peel the orange.", Act.COMMAND),
        ("Don't touch that!", Act.STOP),
        ("Sorry, could you say that one more time?", Act.REPEAT),
        ("This is a Falcon tube, remember that.", Act.TEACH),
        ("I told her we'd be there by six.", Act.CHATTER),
    ],
)
def test_an_utterance_has_one_act(text, act):
    assert parse(text).act is act


@pytest.mark.parametrize(
    ("text", "action", "relation", "mentions"),
    [
        ("Pick that up.", "pick_up", "", ["that"]),
        ("Grab the cup on the plate.", "pick_up", "", ["the cup on the plate"]),
        ("Put that there.", "put", "at", ["that", "there"]),
        ("Put the cup on the plate.", "put", "on", ["the cup", "the plate"]),
        ("put that next to the plate", "put", "next_to", ["that", "the plate"]),
        ("Put the can in front of the box.", "put", "in_front_of", ["the can", "the box"]),
        ("Move this to the left of the bowl.", "put", "left_of", ["this", "the bowl"]),
        ("Give that to her.", "give", "to", ["that", "her"]),
        ("Give her the book.", "give", "to", ["her", "the book"]),
        ("Hand me the Allen key.", "give", "to_wearer", ["the Allen key"]),
        ("Go over there.", "go", "at", ["over there"]),
        ("Open that.", "other", "", ["that"]),
        ("Stell die Tasse auf den Teller.", "put", "on", ["die Tasse", "den Teller"]),
        ("Pose le verre sous la lampe.", "put", "under", ["le verre", "la lampe"]),
    ],
)
def test_a_command_has_an_action_and_may_have_a_destination(text, action, relation, mentions):
    intent = parse(text)
    assert (intent.act, intent.action, intent.relation) == (Act.COMMAND, action, relation)
    assert [each.text for each in intent.mentions] == mentions


DOG = Description("dog")


@pytest.mark.parametrize(
    ("text", "description"),
    [
        ("Is that dog black?", DOG),
        ("Is this a dog?", Description()),
        ("Is this red?", Description()),
        ("How does this work?", Description()),
        ("Is this on the table?", Description()),
        ("What is on the left of this?", Description()),
        ("Fetch the big one on the left.", Description(side="left", size="large")),
        ("Um, what's that, the black one?", Description(colour="black")),
        ("No, the one on the left side.", Description(side="left")),
        ("The right-hand one.", Description(side="right")),
        ("No, the one in the top corner.", Description(side="top")),
        ("Nein, das auf der linken Seite.", Description(side="left")),
        ("Pick up the hand drill.", Description("hand drill")),
        ("Pick up the can.", Description("can")),
        ("What is the girl in the striped shirt doing?", Description("girl in the striped shirt")),
        ("Not the dog, the blue thing, what is that?", Description(colour="blue", excluded=(DOG,))),
        (
            "Nein, nicht den Hund, das rote.",
            Description(colour="red", excluded=(Description("Hund"),)),
        ),
        ("No, that's not right.", Description()),
    ],
)
def test_only_words_about_the_object_itself_describe_it(text, description):
    assert parse(text).description == description


def test_each_pointing_word_has_its_own_description():
    mentions = parse("Is that dog bigger than this red one?").mentions
    assert [each.description for each in mentions] == [DOG, Description(colour="red")]


WORDS = "the that not no , . ? left red one dog das nicht der es is what I mean and put on her wait"


@given(st.text(max_size=40) | st.lists(st.sampled_from(WORDS.split()), max_size=8).map(" ".join))
def test_any_text_can_be_parsed_and_its_case_does_not_matter(text):
    lower, other = parse(text.lower()), parse(text.upper() if text.isascii() else text.lower())
    assert repr(replace(lower, text="")).lower() == repr(replace(other, text="")).lower()


def test_a_new_language_needs_only_its_pointing_words_and_phrases(tmp_path, monkeypatch):
    shutil.copy(lexicon.LANGUAGES_FOLDER / "en.yaml", tmp_path)
    (tmp_path / "it.yaml").write_text(
        "words: {demonstratives: questo quello, places: qui lì}\nphrases: {confirmed: Fatto.}\n"
    )
    monkeypatch.setattr(lexicon, "LANGUAGES_FOLDER", tmp_path)
    question, command = map(parse.__wrapped__, ("Che cos'è questo?", "Metti quello lì."))
    assert (question.act, question.kind) == (Act.ASK, Kind.NAME)
    assert [(each.word, each.use) for each in command.mentions] == [
        ("quello", Use.THING),
        ("lì", Use.PLACE),
    ]
    assert command.lexicon.say("confirmed") == "Fatto."


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("This is a Falcon tube, remember that.", "Falcon tube"),
        ("this is the Zeiss Axio microscope", "Zeiss Axio microscope"),
        ("It's not a zucchini, it's a cucumber.", "cucumber"),
        ("Remember this as sample 42.", "sample 42"),
        ("Das ist ein Schraubenzieher.", "Schraubenzieher"),
    ],
)
def test_a_lesson_gives_its_name(text, name):
    assert (parse(text).act, parse(text).name) == (Act.TEACH, name)


@pytest.mark.parametrize("text", ["Whose bowl is this?", "What kind of bowl is that?"])
def test_a_noun_before_its_pointing_word_describes_the_object(text):
    (thing,) = parse(text).things
    assert thing.word in ("this", "that")
    assert thing.description.phrase == "bowl"
