"""When each of an utterance's mentions was spoken."""

import re
from typing import NamedTuple

from gaze_core.nlu.intent import Intent, Mention
from gaze_core.records import Utterance


class PointingWord(NamedTuple):
    """A mention, and the start of its word. If not `timed`, the start is an estimate."""

    mention: Mention
    start_ns: int
    timed: bool


def pointing_words(utterance: Utterance, intent: Intent) -> list[PointingWord]:
    """One for each of the intent's mentions: "this" and "that" in "is this bigger than that?"."""
    text, duration_ns = utterance.text, utterance.end_ns - utterance.start_ns
    offsets = [match.start() for match in re.finditer(r"\S+", text)]
    starts_ns = [word.start_ns for word in utterance.words for _ in word.text.split()]
    if not (is_timed := len(starts_ns) == len(offsets)):
        starts_ns = [utterance.start_ns + duration_ns * offset // len(text) for offset in offsets]
    return [PointingWord(each, starts_ns[each.position], is_timed) for each in intent.mentions]
