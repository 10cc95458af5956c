"""Ends the loops into which greedy decoding can lead a small model."""

import re

from gaze_core.nlu.lexicon import Lexicon

_LOOP = re.compile(r"(?<!\S)((?:[^\W\d_]\S*\s+){2,12}?)\1\1")
"""A phrase of two to twelve words, three times in a row."""
_LAST_WORD = re.compile(r"\s+(\w+)\s*$")
_JOINING_CLASSES = "links", "of", "others"


def before_loop(text: str, lexicon: Lexicon) -> str | None:
    """The text up to where it starts to repeat itself, as a sentence. None if it does not."""
    if not (loop := _LOOP.search(text)):
        return None
    kept = text[: loop.end(1)]
    joining = {word for name in _JOINING_CLASSES for word in lexicon.words[name]}
    while (last := _LAST_WORD.search(kept)) and last[1].lower() in joining:
        kept = kept[: last.start()]  # The words that led into the next round, such as "with a".
    kept = kept.rstrip().rstrip(",;:")
    return kept if kept.endswith((".", "!", "?")) else f"{kept}."
