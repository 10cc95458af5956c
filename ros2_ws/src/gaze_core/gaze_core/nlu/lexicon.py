"""A language's closed word classes and askgaze's own phrases, from its file in `languages/`."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from gaze_core.language import join_after_article, lowercase_words
from gaze_core.settings.yaml_files import read_mapping

LANGUAGES_FOLDER = Path(__file__).with_name("languages")
DEFAULT_LANGUAGE = "en"


class Lexicon:
    """docs/conversation.md describes the file. A class that is left out has no words.

    Attributes:
        language: The name of its file, such as "en".
        words: Sets of words, by their class.
        colours, sides, sizes, extents, counts, ordinals, relations: What each such word means.
        positions: Nouns that may only say where a thing is, as in "the one on the left side".
    """

    def __init__(self, language: str, content: dict[str, Any]) -> None:
        self.language = language
        self.words: dict[str, frozenset[str]] = defaultdict(frozenset)
        self.words |= {name: frozenset(text.split()) for name, text in content["words"].items()}

        def meanings(key: str, endings: str = "") -> dict[str, str]:
            return {
                stem + ending: str(meaning)
                for meaning, stems in content.get(key, {}).items()
                for stem in stems.split()
                for ending in ("", *endings.split())
            }

        adjectives = "colours", "sides", "sizes", "extents", "ordinals"
        self.colours, self.sides, self.sizes, self.extents, self.ordinals = (
            meanings(key, content.get("endings", "")) for key in adjectives
        )
        self.counts, self.relations = meanings("counts"), meanings("relations")
        self.positions = frozenset(content.get("positions", "").split())
        self._phrases: dict[str, str] = content.get("phrases", {})
        self._names: dict[str, str] = content.get("names", {})
        closed = self.sides, self.sizes, self.extents, self.ordinals, self.counts, self.relations
        self._closed = frozenset().union(*self.words.values(), *closed)

    def has(self, word_class: str, tokens: Iterable[str]) -> bool:
        return not self.words[word_class].isdisjoint(tokens)

    def is_closed(self, token: str) -> bool:
        """Whether a word is in one of the classes, and so says nothing about how a thing looks."""
        return token in self._closed

    def say(self, phrase: str, /, **parts: object) -> str:
        """One of askgaze's own phrases, in English if this language lacks it."""
        template = self._phrases.get(phrase) or lexicon_of(DEFAULT_LANGUAGE)._phrases[phrase]
        return template.format(**parts)

    def caption(self, phrase: str) -> str:
        """Words for an object as a picture's caption, which tells the recognizer their language."""
        start, _, end = self.say("caption", phrase="\n").partition(" \n")
        return join_after_article(start, f" {phrase.lower()}{end}").lower()

    def say_name(self, name: str) -> str | None:
        """One of the recognizer's names with its article, or None if this language lacks it."""
        return (
            self.say("article", name=name) if "article" in self._phrases else self._names.get(name)
        )

    def say_own_name(self, name: str) -> str:
        """A user's name for an object, with an article unless it starts with one or an owner."""
        has_own = re.match(r"(the|an?|my|our|\S+['’]s) ", name, re.IGNORECASE)
        return name if has_own or "article" not in self._phrases else self.say("article", name=name)


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]


def detect_lexicon(text: str) -> Lexicon:
    """The lexicon that knows most of a text's words. English wins a tie."""
    tokens = lowercase_words(text)
    return max(all_lexicons(), key=lambda lexicon: sum(map(lexicon.is_closed, tokens)))


def lexicon_of(language: str) -> Lexicon:
    """The language's lexicon, or English if it has no file here."""
    default, *others = all_lexicons()
    return next((each for each in others if each.language == language), default)


def all_lexicons() -> list[Lexicon]:
    """English comes first."""
    return _read_folder(LANGUAGES_FOLDER)


@cache
def _read_folder(folder: Path) -> list[Lexicon]:
    paths = sorted(folder.glob("*.yaml"), key=lambda path: (path.stem != DEFAULT_LANGUAGE, path))
    return [Lexicon(path.stem, read_mapping(path)) for path in paths]
