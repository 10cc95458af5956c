"""Answers about one of the user's own objects: with its name, or by quoting its notes."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING

from gaze_core.language import lowercase_words
from gaze_core.nlu import Act, Intent, Kind
from gaze_core.nlu.lexicon import Lexicon, capitalized
from gaze_core.records import TurnKind
from gaze_vlm.catalog.notes import Statement, read_notes
from gaze_vlm.dialogue.turn import Turn
from gaze_vlm.grounding.objects import GOOD_FIT, CatalogMatch, Grounding

if TYPE_CHECKING:
    from gaze_vlm.catalog.catalog import Catalog

_FOR_NOTES = Kind.OTHER, Kind.DETAILS, Kind.LABEL, Kind.PRICE, Kind.SAFETY, Kind.STATE
"""The other kinds ask what only a look can tell. So may the last, if the notes do not say."""


def with_unseen_subject(turn: Turn, catalog: "Catalog") -> Turn:
    """In "who founded the company?", the words name no object in view, but what notes may cover."""
    intent, (thing, *others) = turn.query.intent, turn.grounding.objects
    has_notes = thing.match and catalog.notes_of(thing.match.name)
    is_factual = intent.act is Act.ASK and intent.kind in (Kind.OTHER, Kind.LABEL, Kind.PRICE)
    if others or not (has_notes and is_factual) or _asks_for_anything(intent):
        return turn
    return replace(
        turn,
        grounding=Grounding((replace(thing, phrase="", phrase_fit=math.inf, is_absent=False),)),
    )


def match_of(turn: Turn) -> CatalogMatch | None:
    """That of the turn's object, if it is a question about exactly one."""
    things = turn.grounding.things
    is_about_it = len(things) == 1 and things[0].phrase_fit >= GOOD_FIT
    return things[0].match if is_about_it and turn.query.intent.act is Act.ASK else None


def offer_twins(turn: Turn, catalog: "Catalog") -> Turn:
    """Ask which of two near twins it is, if the answer depends on that."""
    match, kind = match_of(turn), turn.query.intent.kind
    if not (match and match.twin):
        return turn
    names = match.name, match.twin
    if not (kind is Kind.NAME or (kind in _FOR_NOTES and any(map(catalog.notes_of, names)))):
        return turn
    (thing,), lexicon = turn.grounding.things, turn.query.intent.lexicon
    first, second = map(lexicon.say_own_name, names)
    return replace(
        turn,
        kind=TurnKind.ASK_BACK,
        options=tuple(replace(thing, match=CatalogMatch(name)) for name in names),
        own_reply=capitalized(lexicon.say("which_name", first=first, second=second)),
    )


def answer_from_catalog(turn: Turn, last: Turn | None, catalog: "Catalog") -> Turn:
    """Reply in place of the model, if the catalog has a name or notes for the question."""
    intent, match = turn.query.intent, match_of(turn)
    if not (match and intent.text):  # A guess may have no words yet.
        return turn
    if intent.kind is Kind.NAME:
        return replace(turn, own_reply=_say_name(match, turn.is_unsure, intent.lexicon))
    if intent.kind not in _FOR_NOTES or not (notes := read_notes(catalog.notes_of(match.name))):
        return turn
    name, say = intent.lexicon.say_own_name(match.name), intent.lexicon.say
    quoted = last.quoted if last and turn.kind is TurnKind.SAME_OBJECT else ()
    if _asks_for_anything(intent):
        statement = next((each for each in notes if each not in quoted), None)
    else:
        statement = catalog.reader.answer(intent.text, notes)
    if not statement:
        unknown = say("not_in_notes", name=name)
        if intent.kind.needs_print:
            return replace(turn, reply_if_unprinted=unknown)
        return (
            turn if intent.kind is Kind.STATE else replace(turn, own_reply=unknown, quoted=quoted)
        )
    reply = say("notes_say" if match.is_sure else "notes_may_say", name=name, text=statement.quoted)
    return replace(turn, own_reply=reply, quoted=(*quoted, statement))


def answer_on_safety(turn: Turn, catalog: "Catalog | None") -> Turn:
    """No verdict. The notes are quoted first, but never those of an object that is in doubt."""
    refusal, match = turn.query.intent.lexicon.say("cannot_tell"), match_of(turn)
    if catalog and match and match.is_sure and turn.query.intent.kind is Kind.SAFETY:
        from_notes = answer_from_catalog(turn, None, catalog)
        if from_notes.quoted:
            return replace(from_notes, own_reply=f"{from_notes.own_reply} {refusal}")
    return replace(turn, own_reply=refusal)


def source_notice(quoted: Statement) -> str:
    assert quoted.file
    return f"The source is {quoted.file.parent.name}/{quoted.file.name} in the catalog."


def _say_name(match: CatalogMatch, is_unsure: bool, lexicon: Lexicon) -> str:
    name = lexicon.say_own_name(match.name)
    if match.twin:
        return lexicon.say("may_be_either", first=name, second=lexicon.say_own_name(match.twin))
    return lexicon.say("that_is" if match.is_sure and not is_unsure else "may_be", name=name)


def _asks_for_anything(intent: Intent) -> bool:
    """As in "Tell me about the oat milk.", which any of its notes answers."""
    words, lexicon = set(lowercase_words(intent.text)), intent.lexicon
    others = words - set(lowercase_words(intent.description.phrase))
    is_general = lexicon.has("overviews", words) and all(map(lexicon.is_closed, others))
    return intent.kind is Kind.DETAILS or (intent.kind is Kind.OTHER and is_general)
