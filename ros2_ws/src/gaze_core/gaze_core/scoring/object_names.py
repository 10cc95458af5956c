"""Scoring an answer against ground truth, so that listing everything earns nothing."""

import re

from gaze_core.language import lowercase_words
from gaze_core.scoring.ground_truth import GroundTruth

# COCO's categories: those with no other common name, then those with some.
_ONE_NAME = """
    car, bus, train, truck, traffic light, stop sign, parking meter, bench, bird, horse,
    elephant, bear, zebra, giraffe, backpack, umbrella, frisbee, snowboard, kite, skateboard,
    surfboard, bottle, fork, spoon, bowl, banana, apple, sandwich, orange, broccoli, carrot,
    hot dog, pizza, cake, chair, bed, toilet, laptop, keyboard, microwave, toaster, sink, book,
    clock, vase, scissors, toothbrush
"""
_OTHER_NAMES = {
    "person": "man|men|woman|women|boy|girl|child|people|player|skier|surfer|baby|lady",
    "bicycle": "bike",
    "motorcycle": "motorbike|scooter",
    "airplane": "plane|aircraft|jet",
    "tv": "television|monitor",
    "couch": "sofa",
    "cell phone": "phone|smartphone|cellphone",
    "dining table": "table",
    "potted plant": "plant",
    "refrigerator": "fridge",
    "cup": "mug",
    "donut": "doughnut",
    "cow": "cattle|bull|calf",
    "dog": "puppy",
    "cat": "kitten",
    "sheep": "lamb",
    "boat": "ship|sailboat",
    "suitcase": "luggage",
    "handbag": "purse|bag",
    "oven": "stove",
    "fire hydrant": "hydrant",
    "tennis racket": "racket|racquet",
    "sports ball": "ball",
    "wine glass": "glass",
    "baseball glove": "glove",
    "baseball bat": "bat",
    "teddy bear": "stuffed animal",
    "skis": "ski",
    "knife": "knives",
    "hair drier": "hair dryer",
    "mouse": "mice",
    "tie": "necktie",
    "remote": "controller",
}
_CATEGORIES = (*(name.strip() for name in _ONE_NAME.split(",")), *_OTHER_NAMES)
_EITHER = re.compile(r"\b(yes|no)\b")
_MOST_WORDS = 25


def first_named_category(answer: str, also: str = "") -> str | None:
    """The first category that an answer names. `also` is one more, from outside COCO's."""
    found, text = [], answer.lower().replace("-", " ")
    for name in filter(None, (*_CATEGORIES, also)):
        if match := re.search(_pattern(name), text):
            found.append((match.start(), -match.end(), name))
    return min(found)[2] if found else None


def category_of(name: str) -> str:
    """The category of which this is a name, as "mug" is of "cup"; else the name itself."""
    plain = (
        " ".join(lowercase_words(name)).removeprefix("a ").removeprefix("an ").removeprefix("the ")
    )
    return next((each for each in _CATEGORIES if re.fullmatch(_pattern(each), plain)), plain)


def is_correct(answer: str, truth: GroundTruth) -> bool | None:
    """None if the truth is not known. Expected words must come within the answer's first 25."""
    expected = " ".join(lowercase_words(truth.answer))
    if truth.check == "object":
        return first_named_category(answer, expected) == expected
    if truth.check != "words":
        return None
    said = " ".join(lowercase_words(answer)[:_MOST_WORDS])
    said, expected = (re.sub(r"\bgrey\b", "gray", text) for text in (said, expected))
    if expected in ("yes", "no"):
        return _EITHER.findall(said)[:1] == [expected]
    return f" {expected} " in f" {said} "


def _pattern(category: str) -> str:
    names = "|".join(filter(None, [re.escape(category), _OTHER_NAMES.get(category)]))
    return rf"\b({names})(e?s)?\b"
