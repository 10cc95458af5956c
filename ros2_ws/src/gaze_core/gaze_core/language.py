"""What the English of a question says about its subject. Other languages match nothing here."""

import re
from typing import NamedTuple

from gaze_core.records import Utterance, Word

_POINTING = {"this", "that", "these", "those"}
_POINTING_WEAKLY = {"here", "there", "it", "he", "she", "him", "her", "they", "them"}
_BRINGS_IN_ANOTHER = {
    "than", "and", "or", "as", "with", "to", "from", "like", "on", "in", "into", "inside",
    "under", "for", "match", "fit",
}  # fmt: skip
_NAMING = re.compile(
    r"\bwhat('s| is| was) (this|that|it)( thing| over| here| there| called)*\W*$"
    r"|\bwhat (this|that|it)( thing)? is( called)?\W*$"
)
_SCENE = re.compile(
    r"\b(where (am i|are we)|going on|what('s| is) happening|any(where|one|body)"
    r"|around (me|us|here)|in sight|my surroundings|what (do|can) you see"
    r"|(the|this) (whole )?(scene|room|place))\b"
)
_READING = re.compile(r"\b(says?|read|written|printed|spell|translate)\b")
_REFERS_BACK = re.compile(r"\b(it|its|they|them|their|he|his|him|she|her)\b|^(and )?why\W*$")
# A full stop after an initial, a title or a list's number ends no sentence.
_NOT_AFTER = (r"\b[A-Z]", r"\b(?:Dr|Mr|Ms|St|Mt|vs)", r"\bMrs", r"\b(?:e\.g|i\.e)", r"^\d")
_SENTENCE_END = re.compile(
    "".join(f"(?<!{start})" for start in _NOT_AFTER) + r"[.!?][\"”]?(?=\s)", re.MULTILINE
)


class Pointing(NamedTuple):
    """A word that points at something, and when it began. Untimed words are spread evenly."""

    text: str
    start_ns: int
    timed: bool


def pointing_words(utterance: Utterance) -> list[Pointing]:
    """One word for each thing pointed at: "this" and "that" in "is this bigger than that?"."""
    words = utterance.words or _evenly_timed(utterance)
    plain = [re.sub(r"'s$|[^\w']", "", _plain(word.text).rstrip(",.?!")) for word in words]
    strong = [i for i, text in enumerate(plain) if text in _POINTING]
    chosen = strong[:1] + [i for i in strong[1:] if plain[i - 1] in _BRINGS_IN_ANOTHER]
    chosen = chosen or [i for i, text in enumerate(plain) if text in _POINTING_WEAKLY][:1]
    return [Pointing(plain[i], words[i].start_ns, bool(utterance.words)) for i in chosen]


def asks_for_a_name(question: str) -> bool:
    return bool(_NAMING.search(_plain(question)))


def asks_to_read(question: str) -> bool:
    return bool(_READING.search(_plain(question)))


def is_about_the_scene(question: str) -> bool:
    """It names the surroundings, and points at nothing in them."""
    rest, mentions = _SCENE.subn("", _plain(question))
    return bool(mentions) and not _points(rest)


def refers_back(question: str) -> bool:
    """As in "and what is it for?". A bare "what is it?" asks afresh."""
    text = _plain(question)
    afresh = _points(text) or asks_for_a_name(text) or is_about_the_scene(text)
    return not afresh and bool(_REFERS_BACK.search(text))


def first_sentences(text: str, count: int) -> str | None:
    """The first `count` sentences, once more text follows them; None until then."""
    ends = list(_SENTENCE_END.finditer(text))
    return text[: ends[count - 1].end()] if 0 < count <= len(ends) else None


def lowercase_words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def has_a_word(text: str) -> bool:
    return any(character.isalnum() for character in text)


def _points(text: str) -> bool:
    return not _POINTING.isdisjoint(re.findall(r"\w+", text))


def _plain(text: str) -> str:
    return " ".join(text.lower().replace("’", "'").split())


def _evenly_timed(utterance: Utterance) -> tuple[Word, ...]:
    def at(character: int) -> int:
        return utterance.start_ns + duration_ns * character // len(utterance.text)

    duration_ns = utterance.end_ns - utterance.start_ns
    return tuple(
        Word(m[0], at(m.start()), at(m.end())) for m in re.finditer(r"\S+", utterance.text)
    )
