"""Decides when what was found cannot be what the wearer meant, and says why."""

from gaze_core.nlu import Act
from gaze_vlm.catalog.folder import as_folder_name
from gaze_vlm.dialogue.turn import Turn
from gaze_vlm.grounding.objects import GOOD_FIT


def decline(turn: Turn) -> str:
    """The reason in words for the wearer, or empty if the turn can go on."""
    intent, things, goal = turn.query.intent, turn.grounding.things, turn.grounding.destination
    say, is_command = intent.lexicon.say, intent.act is Act.COMMAND
    # A model that is shown the whole frame may yet find it. A robot or a lesson must get no guess.
    needs_object = intent.act in (Act.COMMAND, Act.TEACH)
    for each in turn.grounding.objects:
        if each.is_absent or (needs_object and each.phrase_fit < GOOD_FIT):
            return say("not_in_view", phrase=each.phrase)
    if any(each.is_rejected for each in things):
        return say("which_other")
    if intent.act is Act.TEACH:
        if not (things and things[0].view and as_folder_name(intent.name)):
            return say("cannot_learn")
        return say("learns_no_people") if things[0].is_person else ""
    if not is_command:
        return ""
    if not things and (intent.things or intent.action.moves_an_object):
        return say("no_thing")
    if any(each.is_person for each in things):
        return say("is_person")
    return say("no_destination") if intent.destination and (not goal or goal.is_rejected) else ""
