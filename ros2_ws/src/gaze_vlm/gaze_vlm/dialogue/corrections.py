"""Asking the last question again, about the object that a correction describes."""

from dataclasses import replace

from gaze_core.nlu import Description, Intent, parse, pointing_words
from gaze_core.records import Query, TurnKind
from gaze_vlm.dialogue.last_object import carry
from gaze_vlm.dialogue.turn import Turn
from gaze_vlm.grounding import Grounding, Hints, Source
from gaze_vlm.methods.pipeline import find_objects
from gaze_vlm.settings import MethodSettings


def correct(query: Query, last: Turn, settings: MethodSettings) -> Turn:
    """Replace the last turn's first object or, after "no, over there", its place."""
    intent, objects = parse(query.utterance.text), list(last.objects)
    places = intent.grammar.words["places"]
    is_about_place = [word.text in places for word in pointing_words(query.utterance)] == [True]
    indices = (i for i, each in enumerate(objects) if each.source is Source.PLACE)
    index = next(indices, 0) if is_about_place else 0
    word = objects[index].word if objects else ""
    referents = tuple(replace(each, word=word) for each in query.referents[:1])
    repeated = replace(query, utterance=last.query.utterance, referents=referents, parent_answer="")
    hints = _hints(intent, query, last, settings) if index == 0 else Hints()
    grounding = find_objects(repeated, settings, hints)
    if grounding and grounding.objects and len(objects) > 1:
        carried = [carry(each, last, query, settings) for each in objects]
        carried[index] = grounding.objects[0]
        grounding = Grounding(tuple(filter(None, carried)))
        repeated = replace(repeated, referents=referents + last.query.referents[1:])
    return Turn(TurnKind.CORRECTION, repeated, grounding, hints)


def _hints(intent: Intent, query: Query, last: Turn, settings: MethodSettings) -> Hints:
    # After "the cup or the plate?", a description such as "the red one" rules neither out.
    wrong = last.things[:1] if intent.rejects or not last.options else ()
    carried = filter(None, (carry(each, last, query, settings) for each in wrong))
    rejected = tuple(each.mask for each in carried if each.mask is not None)
    asked = last.hints.description or parse(last.query.utterance.text).description
    description = _update(asked, intent.description)
    if query.keyframe.frame.data != last.query.keyframe.frame.data:
        return Hints(description, rejected)
    earlier_gaze = *last.hints.earlier_gaze, *last.query.referents[:1]
    return Hints(description, (*last.hints.rejected, *rejected), earlier_gaze)


def _update(asked: Description, correction: Description) -> Description:
    """The kind and colour of the question still hold, unless the correction gives others."""
    return replace(
        correction,
        nouns=asked.nouns + correction.nouns,
        colour=correction.colour or asked.colour,
        excluded=asked.excluded + correction.excluded,
    )
