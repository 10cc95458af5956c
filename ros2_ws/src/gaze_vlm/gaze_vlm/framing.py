"""Chooses what the model must see of a question's objects. A method decides how it is shown."""

from dataclasses import dataclass
from enum import Enum, auto

from gaze_core.nlu import Intent, Kind, Reference
from gaze_core.records import Query
from gaze_vlm.grounding import GroundedObject, Grounding
from gaze_vlm.grounding.objects import GOOD_FIT, SURE_FIT
from gaze_vlm.settings import ViewSettings


class Framing(Enum):
    OBJECT = auto()
    """Each object, in the method's own way."""
    PRINT = auto()
    """A close-up at the gaze."""
    SURROUNDINGS = auto()
    """A wide crop. From the object alone a model gives poses, and a frame may show several."""
    NAMED_SURROUNDINGS = auto()
    """The whole frame, and the object's name, since the frame cannot show which one is meant."""
    SCENE = auto()
    """The whole frame, wherever the wearer looked."""


_FRAMING_BY_KIND = {
    Kind.SCENE: Framing.SCENE,
    Kind.READ: Framing.PRINT,
    Kind.LABEL: Framing.PRINT,
    Kind.PRICE: Framing.PRINT,
    Kind.ACTION: Framing.SURROUNDINGS,
    Kind.RELATION: Framing.NAMED_SURROUNDINGS,
}
"""Every other kind of question gets `Framing.OBJECT`."""


@dataclass(frozen=True, slots=True, eq=False)
class View:
    """What a method shows. Coordinates are those of the query's primary keyframe."""

    framing: Framing
    query: Query
    grounding: Grounding

    @property
    def is_close(self) -> bool:
        return self.framing in (Framing.OBJECT, Framing.PRINT, Framing.SURROUNDINGS)


def choose_view(query: Query, grounding: Grounding, settings: ViewSettings) -> View:
    framing, things = _FRAMING_BY_KIND.get(query.intent.kind, Framing.OBJECT), grounding.things
    if framing is not Framing.PRINT and (settings.scene_questions == "gaze" or len(things) > 1):
        framing = Framing.OBJECT
    elif things and not _is_worth_showing(things[0], query.intent):
        framing = Framing.SCENE
    elif query.regions and not grounding.objects:
        framing = Framing.SCENE  # There was gaze, but the question is about something else.
    elif query.intent.kind is Kind.COLOUR and query.intent.reference is Reference.WORDS:
        framing = Framing.SURROUNDINGS  # The outline may be of a cushion on "the sofa".
    return View(framing, query, grounding)


def _is_worth_showing(thing: GroundedObject, intent: Intent) -> bool:
    """Whether showing or naming what was found helps. If not, the model gets the whole frame."""
    words = [each.word for each in intent.things]
    points = any(intent.lexicon.has(each, words) for each in ("demonstratives", "pronouns"))
    if intent.kind is Kind.RELATION and not points:
        return False  # Told that the wearer looks at a sofa, a model counts fewer chairs.
    if intent.reference is Reference.WORDS and thing.is_unseen and not intent.kind.needs_print:
        # A search takes the best of many places, so some place fits fairly well by chance.
        return thing.phrase_fit >= SURE_FIT
    return thing.phrase_fit >= GOOD_FIT
