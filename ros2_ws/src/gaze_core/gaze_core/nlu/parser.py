"""Reads an utterance's intent. A classifier finds its act, its kind and its objects' words."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from gaze_core.language import lowercase_words
from gaze_core.nlu.intent import Act, Action, Description, Intent, Kind, Reference, Relation, Use
from gaze_core.nlu.labels import LABELS, Meaning, Role
from gaze_core.nlu.lexicon import Lexicon, detect_lexicon
from gaze_core.nlu.mentions import PUNCTUATION, Sentence, first_meaning, with_place

_ACT_WEIGHTS = {Act.STOP: 2.0, Act.TEACH: 0.5, Act.FORGET: 0.2}
"""Odds are multiplied by these, where a miss and a false alarm differ in cost."""
_KIND_WEIGHTS: dict[str, float] = {Kind.NAME: 4, Kind.OTHER: 4, Kind.STATE: 4, Kind.SAFETY: 2}
"""A question in doubt is taken for a plain one, which shows the model what is looked at."""
_REPLY_WEIGHTS = _ACT_WEIGHTS | dict.fromkeys((Act.ACCEPT, Act.ACKNOWLEDGE, Act.REJECT), 6.0)
"""These acts are likelier once askgaze has spoken."""
_SURE_YES, _DOUBTS = 0.8, ("negations", "reservations", "stops")
_MAX_WORDS, _MAX_REPLY_WORDS = 128, 2
_REQUESTS = Act.ASK, Act.COMMAND


@lru_cache(64)
def parse(text: str, classifier_file: str = "") -> Intent:
    """Read an utterance, with the classifier that ships or the one in a file."""
    words = text.split()[:_MAX_WORDS]
    if not lowercase_words(" ".join(words)):
        return Intent(text)
    from gaze_core.nlu.classifier import load_classifier  # Most nodes never read words.

    classifier, lexicon = load_classifier(classifier_file), detect_lexicon(" ".join(words))
    probabilities, roles = classifier.read(words)
    start, repair = 0, _repair_end(words, lexicon)
    if repair and Role.THING in roles[:repair]:
        again = classifier.read(words[repair:])
        if _likeliest(again.probabilities).act in _REQUESTS:  # The wearer has started again.
            start, probabilities = repair, again.probabilities
            roles = [Role.EXCLUDED if role else role for role in roles[:repair]] + again.roles

    meaning = _likeliest(probabilities)
    if meaning.action in (Action.PUT, Action.GO):
        roles = with_place(words, roles, lexicon)
    sentence = Sentence(words, roles, lexicon)
    tokens, act = sentence.tokens(start), meaning.act
    if act is Act.COMMAND and lexicon.has("negations", tokens) and not _excludes(roles, repair):
        act = Act.STOP
    if act is Act.TEACH and not sentence.name():
        act = Act.CHATTER
    is_short = len(words) <= _MAX_REPLY_WORDS
    if lexicon.has("stops", tokens) and act is not Act.ASK and (act is Act.ACCEPT or is_short):
        act = Act.STOP
    intent = Intent(
        text,
        lexicon.language,
        act,
        _act_in_reply(act, probabilities),
        meaning.kind,
        meaning.action,
        is_bare=meaning.kind is Kind.NAME and all(map(lexicon.is_closed, tokens)),
        object_count=int(first_meaning(lexicon.counts, tokens) or 1) if act is Act.ASK else 1,
        ordinal=int(first_meaning(lexicon.ordinals, tokens) or 0),
        mentions=sentence.mentions(act in (Act.COMMAND, Act.CORRECT), repair),
        name=sentence.name() if act in (Act.TEACH, Act.FORGET) else "",
    )
    description = intent.things[0].description if intent.things else Description()
    is_in_sight = any(lexicon.has("demonstratives", [each.word]) for each in intent.things)
    if intent.kind is Kind.FIND and (is_in_sight or not description.phrase):
        intent = replace(intent, kind=Kind.OTHER)  # As in "where would I find this?".
    is_short_reply = act not in _REQUESTS and is_short
    if (act in (Act.CORRECT, Act.CONTINUE) and not intent.destination) or is_short_reply:
        description = sentence.describe_all(description)
    intent = replace(
        intent,
        description=replace(description, excluded=() if start else sentence.excluded()),
        reference=meaning.reference or _reference(intent),
        is_plain_yes=act is Act.ACCEPT and _is_plain_yes(intent, probabilities, tokens),
    )
    is_named = intent.act is Act.ASK and intent.reference is Reference.WORDS
    if is_named and intent.kind is Kind.NAME and sentence.is_landmark(intent.things[0]):
        intent = replace(intent, kind=Kind.RELATION)
    return _with_relation(intent, sentence)


def _likeliest(
    probabilities: Mapping[str, float], weights: Mapping[Act, float] = _ACT_WEIGHTS
) -> Meaning:
    """The likeliest act, and within it the likeliest label."""
    by_act = dict.fromkeys(Act, 0.0)
    for label, probability in probabilities.items():
        act = LABELS[label].act
        by_act[act] += probability * weights.get(act, 1)
    act = max(by_act, key=by_act.__getitem__)
    label = max(
        (label for label, meaning in LABELS.items() if meaning.act is act),
        key=lambda label: probabilities[label] * _KIND_WEIGHTS.get(label, 1),
    )
    return LABELS[label]


def _act_in_reply(act: Act, probabilities: Mapping[str, float]) -> Act:
    if act is not Act.CHATTER:
        return act
    in_reply = _likeliest(probabilities, _REPLY_WEIGHTS).act
    return act if in_reply is Act.TEACH else in_reply


def _repair_end(words: Sequence[str], lexicon: Lexicon) -> int:
    """The index of the word after the last "no wait" or ", sorry," that is inside a sentence."""
    marks = [lexicon.has("repairs", lowercase_words(word)) for word in words]
    ends = (
        index
        for index in range(len(words) - 1, 2, -1)
        if marks[index - 1] and not marks[index]
        if marks[index - 2] or any(words[index - back][-1] in PUNCTUATION for back in (2, 3))
    )
    return next(ends, 0)


def _excludes(roles: Sequence[Role], repair: int) -> bool:
    """Whether a negation may belong to an object, as in "not that one, pick up the cup"."""
    return Role.THING in roles[repair:] and (bool(repair) or Role.EXCLUDED in roles)


def _is_plain_yes(intent: Intent, probabilities: Mapping[str, float], tokens: list[str]) -> bool:
    """The classifier alone must not move a robot: a word that it never saw can look like a yes."""
    lexicon = intent.lexicon
    has_doubt = "?" in intent.text or any(lexicon.has(each, tokens) for each in _DOUBTS)
    says_only_yes = lexicon.has("assents", tokens) and all(map(lexicon.is_closed, tokens))
    return probabilities[Act.ACCEPT] >= _SURE_YES and says_only_yes and not has_doubt


def _reference(intent: Intent) -> Reference:
    lexicon, thing = intent.lexicon, next(iter(intent.things), None)
    if intent.kind is Kind.FIND:
        return Reference.WORDS
    if intent.act is Act.TEACH and lexicon.has("negations", lowercase_words(intent.text)[:3]):
        return Reference.LAST_OBJECT  # As in "No, it's a cucumber.".
    if intent.act not in (*_REQUESTS, Act.CHATTER, Act.TEACH) or intent.kind is Kind.SCENE:
        return Reference.GAZE
    if thing and lexicon.has("pronouns", [thing.word]):
        return Reference.GAZE if intent.kind is Kind.NAME else Reference.PRONOUN
    if intent.kind is Kind.DETAILS and not (thing and thing.description):
        return Reference.GAZE if thing else Reference.LAST_OBJECT
    is_named = thing and thing.description.phrase and not thing.word
    return Reference.WORDS if is_named else Reference.GAZE


def _with_relation(intent: Intent, sentence: Sentence) -> Intent:
    """The wearer is no object in view, so "me" is left only as the relation."""
    destination, action = intent.destination, intent.action
    if not destination:
        return replace(intent, relation=Relation.TO_WEARER) if action is Action.GIVE else intent
    relation, mentions = sentence.relation(destination), intent.mentions
    if relation is Relation.TO_WEARER:
        mentions = tuple(each for each in mentions if each is not destination)
    is_person = intent.lexicon.has("pronouns", [destination.word]) and relation is Relation.TO
    if action.moves_an_object:
        is_given = action is Action.GIVE and destination.use is not Use.PLACE
        action = (
            Action.GIVE if is_given or is_person or relation is Relation.TO_WEARER else Action.PUT
        )
    return replace(intent, action=action, relation=relation, mentions=mentions)
