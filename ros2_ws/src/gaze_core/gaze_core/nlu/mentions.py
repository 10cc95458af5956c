"""Turns the words that the classifier marked into mentions of objects and places."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from gaze_core.language import lowercase_words
from gaze_core.nlu.intent import Description, Mention, Relation, Use
from gaze_core.nlu.labels import Role
from gaze_core.nlu.lexicon import Lexicon

PUNCTUATION = ',.;:!?¿¡…"“”-–'
_CLAUSE_ENDS = (*",.;:!?",)
_MAX_RELATION_WORDS = 4


class Span(NamedTuple):
    role: Role
    start: int
    end: int


class Sentence:
    """An utterance's words, with the role of each."""

    def __init__(self, words: Sequence[str], roles: Sequence[Role], lexicon: Lexicon) -> None:
        self._words, self._lexicon = words, lexicon
        self._tokens = [lowercase_words(word) for word in words]
        self._named = [index for index, role in enumerate(roles) if role is Role.NAME]
        roles = self._with_nouns(roles)
        self._spans = [span for span in self._runs(roles) if span.role is not Role.NAME]
        if not any(span.role in (Role.THING, Role.EXCLUDED) for span in self._spans):
            self._spans = sorted([*self._spans, *self._unmarked_pointing(roles)], key=_start)

    def tokens(self, start: int = 0, end: int | None = None) -> list[str]:
        return [token for word in self._tokens[start:end] for token in word]

    def mentions(self, has_destination: bool, repair: int) -> tuple[Mention, ...]:
        """A mention from the word `repair` on withdraws the last of its use before that word."""
        mentions, last_end = list[Mention](), 0
        for span in self._spans:
            mention = self._mention(span, has_destination)
            if span.role is Role.EXCLUDED:
                if self._lexicon.has("demonstratives", [mention.word]):
                    mentions.append(replace(mention, use=Use.WITHDRAWN))
                continue
            is_thing = mention.use is Use.THING
            same = [
                index
                for index, each in enumerate(mentions)
                if each.use is not Use.WITHDRAWN and (each.use is Use.THING) == is_thing
            ]
            if same and mentions[same[-1]].position < repair <= span.start:
                mentions[same[-1]] = replace(mentions[same[-1]], use=Use.WITHDRAWN)
            elif same and not (is_thing and self._is_further(mention, last_end, span.start)):
                earlier = mentions[same[-1]]
                if mention.description and not earlier.description:  # "That, the black one."
                    mentions[same[-1]] = replace(earlier, description=mention.description)
                elif self._only_points(mention) and not earlier.word:  # "Whose cup is this?"
                    mentions[same[-1]] = replace(mention, description=earlier.description)
                continue
            is_first_thing = is_thing and all(each.use is not Use.THING for each in mentions)
            mentions.append(
                mention if mention.word or is_first_thing else replace(mention, word=mention.text)
            )
            last_end = span.end
        return tuple(mentions) if any(m.use is not Use.WITHDRAWN for m in mentions) else ()

    def name(self) -> str:
        """The marked words of the last clause that has any, as in "not a cup, it's a beaker"."""
        if not self._named:
            return ""
        last = self._named[-1]
        ends = (i + 1 for i in range(last) if self._words[i].endswith(_CLAUSE_ENDS))
        clause_start = max(ends, default=0)
        return self._text(next(i for i in self._named if i >= clause_start), last + 1)

    def excluded(self) -> tuple[Description, ...]:
        spans = (span for span in self._spans if span.role is Role.EXCLUDED)
        return tuple(filter(None, (self._describe(span) for span in spans)))

    def describe_all(self, named: Description) -> Description:
        """Add the sides and the like from anywhere in a correction, as in "no, further left"."""
        denied = {i for role, *ends in self._spans if role is Role.EXCLUDED for i in range(*ends)}
        if len(self._words) > 1 and self._words[0].endswith(","):
            denied.add(0)  # As in "Right, the cup.".
        tokens = [t for index, word in enumerate(self._tokens) if index not in denied for t in word]
        return replace(self._attributes(tokens), phrase=named.phrase, caption=named.caption)

    def relation(self, destination: Mention) -> Relation:
        """The lexicon lists the more specific relations first: "in front of" is no "in"."""
        lexicon, end = self._lexicon, destination.position
        if destination.use is Use.PLACE:
            return Relation.AT
        if lexicon.has("speaker", self._tokens[end]):
            return Relation.TO_WEARER
        earlier = [span.end for span in self._spans if span.end <= end]
        start = max(0, end - _MAX_RELATION_WORDS, *earlier)
        while end < len(self._words) and all(map(lexicon.is_closed, self._tokens[end])):
            end += 1
        said = self.tokens(start, destination.position)
        if lexicon.has("of", self.tokens(destination.position, end)):
            said = self.tokens(start, end)
        found = (meaning for word, meaning in lexicon.relations.items() if word in said)
        return Relation(next(found, Relation.TO))

    def is_landmark(self, mention: Mention) -> bool:
        """Whether it only says where something is, as in "what is on the table?"."""
        lexicon, before = self._lexicon, self.tokens(0, mention.position)
        if lexicon.has("of", before[-1:]):  # As in "on top of".
            places = {*lexicon.relations, *lexicon.sides, *lexicon.positions}
            return not places.isdisjoint(before[-2:-1])
        return any(word in lexicon.relations for word in before[-1:])

    def _with_nouns(self, roles: Sequence[Role]) -> list[Role]:
        """A marked article takes the next word with it, which the classifier may never have met."""
        lexicon, marked = self._lexicon, list(roles)
        for index, (word, following) in enumerate(pairwise(self._tokens)):
            is_article = lexicon.has("others", word) and self._words[index].isalpha()
            is_first = index == 0 or roles[index - 1] is not roles[index]
            is_open = roles[index + 1] is Role.NONE and not all(map(lexicon.is_closed, following))
            if is_article and is_first and is_open:
                marked[index + 1] = roles[index]
        return marked

    def _runs(self, roles: Sequence[Role]) -> Iterator[Span]:
        start = 0
        for end, (word, role) in enumerate(zip(self._words, roles, strict=True), 1):
            if end == len(roles) or roles[end] is not role or word.endswith(_CLAUSE_ENDS):
                if role is not Role.NONE and self.tokens(start, end):
                    yield Span(role, start, end)
                start = end

    def _unmarked_pointing(self, roles: Sequence[Role]) -> list[Span]:
        """The first pointing word, for a sentence in which the classifier found no thing."""
        spans = (
            Span(Role.THING, index, index + 1)
            for word_class in ("demonstratives", "pronouns", "places")
            for index, tokens in enumerate(self._tokens)
            if roles[index] is Role.NONE and self._lexicon.has(word_class, tokens)
        )
        return [*spans][:1]

    def _only_points(self, mention: Mention) -> bool:
        return self._lexicon.has("demonstratives", [mention.word]) and not mention.description

    def _is_further(self, mention: Mention, last_end: int, start: int) -> bool:
        """Whether it is a second object. In "this thing here, what is that?" it is not."""
        is_linked = self._lexicon.has("links", self.tokens(last_end, start))
        return is_linked and self._lexicon.has("demonstratives", [mention.word])

    def _mention(self, span: Span, has_destination: bool) -> Mention:
        lexicon, tokens = self._lexicon, self.tokens(span.start, span.end)
        text, description = self._text(span.start, span.end), self._describe(span)
        pointing = (
            token
            for word_class in ("demonstratives", "pronouns", "speaker")
            for token in self._tokens[span.start]
            if lexicon.has(word_class, [token])
        )
        word, position, use = next(pointing, ""), span.start, Use.THING
        if span.role is Role.DESTINATION and has_destination:
            use = Use.DESTINATION
        if not (word or description.phrase) and lexicon.has("places", tokens):
            places = lexicon.words["places"]
            position, word = next(
                (i, t) for i in range(span.start, span.end) for t in self._tokens[i] if t in places
            )
            if use is Use.DESTINATION:
                use, description = Use.PLACE, Description()
        return Mention(text, word, position, use, description)

    def _describe(self, span: Span) -> Description:
        """The phrase runs from the first to the last word that is in no closed class."""
        lexicon, tokens = self._lexicon, self.tokens(span.start, span.end)
        # The classifier may mark "side" without the "left" before it.
        is_position = lexicon.positions.issuperset(tokens)
        has_side = first_meaning(lexicon.sides, self.tokens() if is_position else tokens)
        positions = lexicon.positions if has_side or lexicon.has("placeholders", tokens) else ()
        content_words = [
            index
            for index in range(span.start, span.end)
            if not all(lexicon.is_closed(t) or t in positions for t in self._tokens[index])
        ]
        if len(self._tokens[span.start]) > 1 and lexicon.has("pronouns", tokens[1:]):
            content_words = [
                index for index in content_words if index != span.start
            ]  # As in "donne-lui".
        has_noun = any(t not in lexicon.colours for i in content_words for t in self._tokens[i])
        if len(tokens) > 1 and lexicon.has("also_nouns", tokens[-1:]):
            content_words, has_noun = [*content_words, span.end - 1], True
        phrase = self._text(content_words[0], content_words[-1] + 1) if has_noun else ""
        # In "the cup to the left of the plate", the side is not the cup's own.
        own = [
            a
            for a, b in pairwise([*tokens, ""])
            if a not in lexicon.sides or not lexicon.has("of", [b])
        ]
        return replace(
            self._attributes(own), phrase=phrase, caption=phrase and lexicon.caption(phrase)
        )

    def _attributes(self, tokens: Sequence[str]) -> Description:
        lexicon = self._lexicon
        return Description(
            colour=first_meaning(lexicon.colours, tokens),
            side=first_meaning(lexicon.sides, tokens),
            size=first_meaning(lexicon.sizes, tokens),
            extent=first_meaning(lexicon.extents, tokens),
        )

    def _text(self, start: int, end: int) -> str:
        return " ".join(self._words[start:end]).strip(PUNCTUATION + " ")


def with_place(words: Sequence[str], roles: Sequence[Role], lexicon: Lexicon) -> list[Role]:
    """For a command to put or to go. Its last "here" or "there" is its destination, if none is."""
    places = [
        index for index, word in enumerate(words) if lexicon.has("places", lowercase_words(word))
    ]
    if Role.DESTINATION in roles or not places:
        return [*roles]
    return [Role.DESTINATION if index == places[-1] else role for index, role in enumerate(roles)]


def first_meaning(meanings: Mapping[str, str], tokens: Sequence[str]) -> str:
    return next((meanings[token] for token in tokens if token in meanings), "")


def _start(span: Span) -> int:
    return span.start
