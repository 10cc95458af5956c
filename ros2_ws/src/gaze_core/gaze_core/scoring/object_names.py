"""Rule-based scoring of answers against ground truth, with COCO's categories and synonyms."""

import re

from gaze_core.language import lowercase_words
from gaze_core.scoring.ground_truth import GroundTruth

_CATEGORIES_WITHOUT_SYNONYMS = """
    car, bus, train, truck, traffic light, stop sign, parking meter, bench, bird, horse,
    elephant, bear, zebra, giraffe, backpack, umbrella, frisbee, snowboard, kite, skateboard,
    surfboard, bottle, fork, spoon, bowl, banana, apple, sandwich, orange, broccoli, carrot,
    hot dog, pizza, cake, chair, bed, toilet, laptop, keyboard, microwave, toaster, sink, book,
    clock, vase, scissors, toothbrush
"""
_SYNONYMS = {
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
_CATEGORIES = (*(name.strip() for name in _CATEGORIES_WITHOUT_SYNONYMS.split(",")), *_SYNONYMS)
_YES_OR_NO = re.compile(r"\b(yes|no)\b")
_DENIAL = re.compile(r"\b(do not|don['’]t|cannot|can['’]t) see\b[^.,;]*", re.IGNORECASE)
_MAX_SCORED_WORDS = 25


def first_named_category(answer: str, extra_category: str = "") -> str | None:
    """Return the category that an answer names first, preferring the longer of two overlapping.

    `extra_category` is recognised in addition to COCO's.
    """
    text = answer.lower().replace("-", " ")
    mentions = [
        (match.start(), -match.end(), category)
        for category in filter(None, (*_CATEGORIES, extra_category))
        if (match := re.search(_name_pattern(category), text))
    ]
    return min(mentions)[2] if mentions else None


def category_of(name: str) -> str:
    """Map a name to its COCO category, as "a Mug" to "cup". Other names are only normalised."""
    name = " ".join(lowercase_words(name))
    name = name.removeprefix("a ").removeprefix("an ").removeprefix("the ")
    matches = (category for category in _CATEGORIES if re.fullmatch(_name_pattern(category), name))
    return next(matches, name)


def is_correct(answer: str, truth: GroundTruth) -> bool | None:
    """Score an answer, or return None if there is no ground truth to check it against.

    Listing many possibilities earns nothing. An object must be the first category named, and
    "yes" or "no" the first of the two. Other expected words must be within the first 25 words.
    Words in a clause such as "I don't see any cup" are not scored.
    """
    if not truth.check:
        return None
    matches = _names_first if truth.check == "object" else _has_words
    affirmed = _DENIAL.sub("", answer)
    return any(matches(affirmed, expected) for expected in truth.accepted)


def alternatives(truth: GroundTruth) -> dict[str, str]:
    """Return the accepted answers as written, by a key that those which score alike share."""
    normalize = category_of if truth.check == "object" else _normalize_words
    return {normalize(each): each for each in truth.accepted}


def _names_first(answer: str, name: str) -> bool:
    return first_named_category(answer, category := category_of(name)) == category


def _has_words(answer: str, words: str) -> bool:
    actual = " ".join(_normalize_words(answer).split()[:_MAX_SCORED_WORDS])
    expected = _normalize_words(words)
    if expected in ("yes", "no"):
        return _YES_OR_NO.findall(actual)[:1] == [expected]
    return f" {expected} " in f" {actual} "


def _normalize_words(text: str) -> str:
    return re.sub(r"\bgrey\b", "gray", " ".join(lowercase_words(text)))


def names_of(category: str) -> list[str]:
    """A category's name and its synonyms."""
    return [category, *filter(None, _SYNONYMS.get(category, "").split("|"))]


def _name_pattern(category: str) -> str:
    """Return a regular expression for a category's name or a synonym, singular or plural."""
    names = "|".join(map(re.escape, names_of(category)))
    return rf"\b({names})(e?s)?\b"
