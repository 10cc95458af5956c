"""Keeps a model's verdicts on safety, which it cannot base on a picture, out of its answers."""

import re

from gaze_core.language import first_sentences
from gaze_core.nlu.lexicon import DEFAULT_LANGUAGE, lexicon_of

_VERDICT = re.compile(
    r"(\b(is|are|be|looks?|seems?)|['’]s|n['’]t) (\w+ ){0,2}(?<!\ba )(?<!\bthe )"
    r"((un)?safe|(in)?edible|harmless|harmful|dangerous|poisonous|venomous|(non-?)?toxic"
    r"|hypoallergenic|(gluten|nut|peanut|dairy|lactose|allergen)[- ]free)\b|\bcan safely\b",
    re.IGNORECASE,
)


def withhold_verdict(text: str) -> str | None:
    """The sentences before a verdict such as "it is safe", and then that askgaze cannot tell.

    Returns None if the text has no verdict in English.
    """
    start = 0
    while start < len(text):
        sentence = first_sentences(text[start:], 1) or text[start:]
        if _VERDICT.search(" ".join(sentence.split())):
            return f"{text[:start]} {lexicon_of(DEFAULT_LANGUAGE).say('cannot_tell')}".strip()
        start += len(sentence)
    return None
