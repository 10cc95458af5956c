"""Splitting and joining text."""

import re

# A full stop after an initial, a title or a list's number ends no sentence.
_ABBREVIATIONS = (r"\b[A-Z]", r"\b(?:Dr|Mr|Ms|St|Mt|vs)", r"\bMrs", r"\b(?:e\.g|i\.e)", r"^\d")
_SENTENCE_END = re.compile(
    "".join(f"(?<!{abbreviation})" for abbreviation in _ABBREVIATIONS) + r"[.!?][\"”]?(?=\s)",
    re.MULTILINE,
)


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
