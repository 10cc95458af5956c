"""Rule-based analysis of English questions and answers. Other languages match none of the rules."""

import re
from typing import NamedTuple

from gaze_core.records import Utterance, Word

_DEMONSTRATIVES = {"this", "that", "these", "those"}
_WEAK_DEICTICS = {"here", "there", "it", "he", "she", "him", "her", "they", "them"}
_INTRODUCES_SECOND_OBJECT = {
    "than", "and", "or", "as", "with", "to", "from", "like", "on", "in", "into", "inside",
    "under", "for", "match", "fit",
}  # fmt: skip
_PLACE_WORDS = {"here", "there"}
_SENDS_TO_A_PLACE = re.compile(
    r"(^|[,.!] |\b(you|please|now|then|and) )"
    r"(put|place|move|set|drop|bring|take|carry|leave|hang|lay|throw|go|come|drive|stand|wait)\b"
    r".*\b(t?here)\b"
)
_NAMING = re.compile(
    r"\bwhat('s| is| was) (this|that|it)( thing| over| here| there| called)*\W*$"
    r"|\bwhat (this|that|it)( thing)? is( called)?\W*$"
)
_SCENE = re.compile(
    r"\b(where (am i|are we)|going on|what('s| is) happening|any(where|one|body)"
    r"|around (me|us|here)|in sight|my surroundings|what (do|can) you see"
    r"|(the|this) (whole )?(scene|room|place))\b"
)
_LAYOUT = re.compile(
    r"\b(left|right|behind|between|above|below|under(neath)?|beneath|in front|next to|near|besides?"
    r"|close to|on top|around|how many|largest|biggest|smallest"
    r"|(th(is|e)) (picture|image|photo(graph)?))\b"
    r"|^what('s| is| are)( the)?( \w+){0,3} (on|in|at|inside) the\b"
)
_ABOUT_THIS = re.compile(r"\b(is|are|was|does|do|what's|who's) (this|that|these|those|it)\b")
_LOOKING = re.compile(r"\b(i|i'm)( am)? (look|star|point|hold)")
_READING = re.compile(r"\b(says?|read|written|printed|spell|translate)\b")
_REFERS_BACK = re.compile(r"\b(it|its|they|them|their|he|his|him|she|her)\b|^(and )?why\W*$")
# A full stop after an initial, a title or a list's number ends no sentence.
_ABBREVIATIONS = (r"\b[A-Z]", r"\b(?:Dr|Mr|Ms|St|Mt|vs)", r"\bMrs", r"\b(?:e\.g|i\.e)", r"^\d")
_SENTENCE_END = re.compile(
    "".join(f"(?<!{abbreviation})" for abbreviation in _ABBREVIATIONS) + r"[.!?][\"”]?(?=\s)",
    re.MULTILINE,
)


class PointingWord(NamedTuple):
    """A deictic word, such as "this", and its start. If not `timed`, the start is an estimate."""

    text: str
    start_ns: int
    timed: bool


def pointing_words(utterance: Utterance) -> list[PointingWord]:
    """Find one word for each object referred to: "this" and "that" in "is this bigger than that?".

    Pronouns and "here" or "there" count only in a question without a demonstrative. In
    "put that there", the last word is the destination.
    """
    words = utterance.words or _estimate_word_times(utterance)
    texts = [re.sub(r"'s$|[^\w']", "", _normalize(word.text).rstrip(",.?!")) for word in words]
    demonstratives = [i for i, text in enumerate(texts) if text in _DEMONSTRATIVES]
    chosen = demonstratives[:1] + [
        i for i in demonstratives[1:] if texts[i - 1] in _INTRODUCES_SECOND_OBJECT
    ]
    chosen = chosen or [i for i, text in enumerate(texts) if text in _WEAK_DEICTICS][:1]
    if names_a_destination(utterance.text):
        places = [i for i, text in enumerate(texts) if text in _PLACE_WORDS]
        chosen = sorted({*chosen, *places[-1:]})
    return [PointingWord(texts[i], words[i].start_ns, bool(utterance.words)) for i in chosen]


def names_a_destination(text: str) -> bool:
    """Whether "here" or "there" says where to go or to put something."""
    return bool(_SENDS_TO_A_PLACE.search(_normalize(text)))


def is_place_word(word: str, text: str) -> bool:
    """Whether a pointing word of `text` means a place. In "what is over there?" it does not."""
    return word in _PLACE_WORDS and names_a_destination(text)


def asks_for_a_name(question: str) -> bool:
    """Whether the question only asks what an object is, as in "what is this thing called?"."""
    return bool(_NAMING.search(_normalize(question)))


def asks_to_read(question: str) -> bool:
    """Whether the question is about written text, as in "what does this say?"."""
    return bool(_READING.search(_normalize(question)))


def is_about_the_scene(question: str) -> bool:
    """Whether the question is about the surroundings in general, as in "where am I?"."""
    rest, mentions = _SCENE.subn("", _normalize(question))
    return bool(mentions) and not _has_demonstrative(rest)


def asks_about_layout(question: str) -> bool:
    """Whether the question is about where things are, or how many, as in "what's next to this?".

    "What is this, on the left?" is not: its subject is the object that the wearer looks at.
    """
    text = _normalize(question)
    return bool(_LAYOUT.search(text)) and not (_ABOUT_THIS.search(text) or _LOOKING.search(text))


def points_at_something(utterance: Utterance) -> bool:
    """Whether the question needs gaze to say what it is about. Any not in English may."""
    text = _normalize(utterance.text)
    return bool(pointing_words(utterance) or _LOOKING.search(text) or " the " not in text)


def refers_back(question: str) -> bool:
    """Whether the question is a follow-up, as in "and what is it for?". "What is it?" is not."""
    text = _normalize(question)
    is_new_subject = _has_demonstrative(text) or asks_for_a_name(text) or is_about_the_scene(text)
    return not (is_new_subject or names_a_destination(text)) and bool(_REFERS_BACK.search(text))


def first_sentences(text: str, count: int) -> str | None:
    """The first `count` sentences of streamed text, or None until whitespace follows the last."""
    ends = list(_SENTENCE_END.finditer(text))
    return text[: ends[count - 1].end()] if 0 < count <= len(ends) else None


def lowercase_words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def join_after_article(start: str, rest: str) -> str:
    """Join two texts, and turn an "a" at the end of the first into "an" before a vowel sound."""
    needs_an = start.endswith(" a") and re.match(r" ([ai]|e(?!u)|o(?!ne)|um)", rest)
    return f"{start}n{rest}" if needs_an else start + rest


def has_a_word(text: str) -> bool:
    return any(character.isalnum() for character in text)


def _has_demonstrative(text: str) -> bool:
    return not _DEMONSTRATIVES.isdisjoint(re.findall(r"\w+", text))


def _normalize(text: str) -> str:
    return " ".join(text.lower().replace("’", "'").split())


def _estimate_word_times(utterance: Utterance) -> tuple[Word, ...]:
    """Estimate word times from the words' positions in the text."""

    def stamp_at(character: int) -> int:
        return utterance.start_ns + duration_ns * character // len(utterance.text)

    duration_ns = utterance.end_ns - utterance.start_ns
    return tuple(
        Word(match[0], stamp_at(match.start()), stamp_at(match.end()))
        for match in re.finditer(r"\S+", utterance.text)
    )
