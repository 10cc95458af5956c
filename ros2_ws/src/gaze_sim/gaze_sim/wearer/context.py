"""Ground truth for questions about actions and relations, by rule from the objects' outlines."""

import cv2

from gaze_core.scoring.object_names import names_of
from gaze_sim.coco import ObjectInstance, Photograph

_ACTIONS = {
    "tennis racket": "tennis",
    "skis": "skiing|ski|skis",
    "snowboard": "snowboarding|snowboard",
    "surfboard": "surfing|surf|surfboard",
    "skateboard": "skateboarding|skating|skateboard",
    "frisbee": "frisbee",
    "baseball bat": "baseball|batting",
    "baseball glove": "baseball|pitching|catching",
    "horse": "riding|horse",
    "elephant": "riding|elephant",
    "motorcycle": "riding|motorcycle|driving",
    "bicycle": "riding|cycling|biking|bike|bicycle",
    "laptop": "laptop|computer|working|typing",
    "cell phone": "phone|texting|calling|talking",
    "pizza": "eating|pizza|cooking",
    "cake": "eating|cutting|cake",
    "remote": "game|games|wii|playing",
}
"""The words accepted for what a person is doing, by the object that they touch."""
_TOUCHING, _NEXT_TO = 0.005, 0.03
"""The largest gaps between two outlines, as shares of the photograph's width."""
_MIN_NEIGHBOUR_AREA = 0.005


def action_words(photograph: Photograph, person: ObjectInstance) -> list[str]:
    """Empty for anything but a person who touches an object that implies an action."""
    if person.category != "person":
        return []
    touched = {each.category for each in _near(photograph, person, _TOUCHING)}
    return sorted(
        {word for each in touched & _ACTIONS.keys() for word in _ACTIONS[each].split("|")}
    )


def neighbour_names(photograph: Photograph, target: ObjectInstance) -> list[str]:
    """The names of the objects of other categories that are next to the target."""
    min_area_px = _MIN_NEIGHBOUR_AREA * photograph.width_px * photograph.height_px
    neighbours = (
        each for each in _near(photograph, target, _NEXT_TO) if each.area_px >= min_area_px
    )
    names = {name for each in neighbours for name in names_of(each.category)}
    return sorted(names | {f"{name}s" for name in names if not name.endswith("s")})


def _near(photograph: Photograph, target: ObjectInstance, gap: float) -> list[ObjectInstance]:
    distances_px = cv2.distanceTransform(1 - photograph.mask(target), cv2.DIST_L2, 3)
    is_near = distances_px <= gap * photograph.width_px
    others = (each for each in photograph.objects if each.category != target.category)
    return [each for each in others if (photograph.mask(each) & is_near).any()]
