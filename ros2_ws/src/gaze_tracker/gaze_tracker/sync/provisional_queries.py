"""What a question that is still being spoken will probably come to."""

from collections.abc import Callable
from dataclasses import replace

from gaze_core.records import Hearing, HearingState, Query, Referent, Utterance
from gaze_tracker.queries import QueryBuilder, no_query
from gaze_tracker.sync.focus import MOMENT_NS, Focus

_MOST_MOMENTS = 40
"""Head motion is remembered for not much longer than this."""


class ProvisionalQueries:
    """`build` makes a query from the buffers. `has_passed` says whether they hold a moment."""

    def __init__(
        self,
        builder: QueryBuilder,
        build: Callable[[Utterance], Query],
        has_passed: Callable[[int], bool],
    ) -> None:
        self._builder, self._build, self._has_passed = builder, build, has_passed
        self._focus: Focus | None = None
        self._speaking, self._moments = False, 0
        self._draft: Utterance | None = None
        self._told: Referent | None = None
        self._drafted: Query | None = None

    def hear(self, hearing: Hearing) -> list[Query]:
        """A query without keyframes says that no question is coming after all."""
        utterance = hearing.utterance
        self._speaking = hearing.state is HearingState.SPEAKING
        self._draft = utterance if hearing.state is HearingState.PAUSED else None
        if hearing.state is HearingState.NO_QUESTION:
            return [no_query("", utterance)]
        if not self._focus or self._focus.start_ns != utterance.start_ns:
            self._focus, self._told = self._builder.new_focus(utterance.start_ns), None
            self._moments = 0
        return self.poll()

    def asked(self, utterance: Utterance) -> None:
        if self.focus_of(utterance):
            self._speaking, self._draft = False, None

    def take_draft(self, utterance: Utterance) -> Query | None:
        """Its query, if that was built at the pause that turned out to end it."""
        drafted, self._drafted = self._drafted, None
        # A follow-up's parent may have changed since.
        fits = drafted and drafted.utterance == utterance and not drafted.parent_id
        return drafted if fits else None

    def focus_of(self, utterance: Utterance) -> Focus | None:
        return self._focus if self._focus and self._focus.start_ns == utterance.start_ns else None

    def poll(self) -> list[Query]:
        """One for each thing that gaze settles on, with no words; and one at each pause."""
        if self._draft and self._has_passed(self._draft.end_ns):
            self._drafted, self._draft = self._build(self._draft), None
            return [self._drafted]
        if not (self._focus and self._speaking and self._moments < _MOST_MOMENTS):
            return []
        if not self._has_passed(due_ns := self._focus.start_ns + self._moments * MOMENT_NS):
            return []
        self._moments += 1
        # Even if nothing is held, this leaves the frames' head motion known.
        query = self._build(self._focus.stand_in(due_ns))
        if not query.focus or query.focus == self._told:
            return []
        self._told = query.focus
        wordless = replace(query.utterance, words=())
        return [replace(query, utterance=wordless, referents=(query.focus,))]
