"""Reads people's own wordings from the public corpora whose licences allow training on them.

Each corpus has its own labels, which are mapped to ours here. docs/licences.md credits them.
"""

import re
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

from gaze_core.files.jsonl import read_rows
from gaze_core.nlu import Act
from gaze_core.nlu.labels import LABELS
from gaze_lab.intent.patterns import Example

QUESTION, COMMAND = (
    tuple(label for label, meaning in LABELS.items() if meaning.act is act)
    for act in (Act.ASK, Act.COMMAND)
)
YES_OR_THANKS, NO = ("accept", "acknowledge"), ("reject", "correct")

_ASSISTANT_LABELS = {
    "affirm": YES_OR_THANKS,
    "praise": ("acknowledge",),
    "negate": ("reject",),
    "commandstop": ("stop",),
    "repeat": ("repeat",),
}
_FRAME_LABELS = {
    "Taking": ("pick_up", "give"),
    "Placing": ("put",),
    "Giving": ("give",),
    "Bringing": ("put", "give"),
    **dict.fromkeys(("Motion", "Arriving", "Change_direction", "Cotheme"), ("go",)),
    **dict.fromkeys(("Closure", "Change_operational_state", "Attaching"), ("operate",)),
    **dict.fromkeys(("Releasing", "Manipulation"), COMMAND),
    "Being_in_category": ("teach",),
}
_RELATION_LABELS = {
    "correction-cancel": ("stop",),
    "offer-accept": ("accept",),
    "offer-reject": ("reject",),
    "3feedback": YES_OR_THANKS,
}
_MOVES = re.compile(r"(can you |please )?(move|turn|go|drive|face|rotate|proceed|back up)\b")
_PHOTOGRAPHS = re.compile(r"\b(picture|photo|image)")
_ASKS = re.compile(r"(what|where|which|how|is there|are there|do you see|did you)\b")
_THINNING = 12
"""Commands to drive are most of that corpus, and only one in this many is kept."""


def assistant_examples(folder: Path) -> Iterator[Example]:
    for row in read_rows(folder / "assistant.jsonl"):
        if row["intent"] in _ASSISTANT_LABELS and row["text"] != "xxx":
            yield Example(row["text"], _ASSISTANT_LABELS[row["intent"]])


def robot_command_examples(folder: Path) -> Iterator[Example]:
    for row in read_rows(folder / "robot_commands.jsonl"):
        if labels := _FRAME_LABELS.get(row["frames"][0]):
            yield Example(row["text"], labels if len(row["frames"]) == 1 else COMMAND)


def robot_dialogue_examples(folder: Path, held_out: bool = False) -> Iterator[Example]:
    """Speakers with an odd number are `held_out`, and give only what the corpus itself labels.

    The others also give commands, questions and talk to the experimenter, by their first words.
    """
    for row in read_rows(folder / "robot_dialogue.jsonl"):
        if int(row["dialogue"].partition("_")[0][-1]) % 2 != held_out:
            continue
        aside = re.fullmatch(r"<X: ([^<>]*)>", row["text"].strip())
        text = " ".join(re.sub(r"<[^>]*>", " ", aside[1] if aside else row["text"]).split())
        if not text or (aside and held_out):
            continue
        if row["relation"] in _RELATION_LABELS and not aside:
            labels = _RELATION_LABELS[row["relation"]]
            is_mislabelled = not held_out and "stop" in text and labels != ("stop",)
            # "Take a picture" accepts an offer only in context.
            if not (_PHOTOGRAPHS.search(text) or is_mislabelled):
                yield Example(text, labels)
        elif not held_out and (guessed := _guess_labels(text, bool(aside))):
            yield Example(text, guessed)


def _guess_labels(text: str, is_aside: bool) -> tuple[str, ...]:
    if is_aside:
        is_statement = len(text.split()) > 3 and not _ASKS.search(text) and "sync" not in text
        return ("chatter",) if is_statement else ()
    if _MOVES.match(text):
        return COMMAND if zlib.crc32(text.encode()) % _THINNING == 0 else ()
    return QUESTION if _ASKS.match(text) else ()


CORPORA: dict[str, Callable[[Path], Iterator[Example]]] = {
    "assistant": assistant_examples,
    "robot_commands": robot_command_examples,
    "robot_dialogue": robot_dialogue_examples,
}
