"""Provisional queries, built while a question is still being spoken so the model can work ahead."""

from collections.abc import Callable
from dataclasses import replace

from gaze_core.records import Hearing, HearingState, Query, Referent, Utterance
from gaze_tracker.queries import QueryBuilder, empty_query
from gaze_tracker.sync.focus import FOCUS_STEP_NS, FocusTracker

_MAX_STEPS = 40
"""Ten seconds of speech. The ego-motion cache holds few more frames than that."""


class ProvisionalQueries:
    """Follows the transcriber's `Hearing` updates, and predicts the final query.

    `build` makes an utterance's query from the synchronizer's buffers. `has_reached` says whether
    the buffers are complete up to a stamp.
    """

    def __init__(
        self,
        builder: QueryBuilder,
        build: Callable[[Utterance], Query],
        has_reached: Callable[[int], bool],
    ) -> None:
        self._builder, self._build, self._has_reached = builder, build, has_reached
        self._focus: FocusTracker | None = None
        self._speaking, self._steps = False, 0
        self._partial_transcript: Utterance | None = None
        self._announced_focus: Referent | None = None
        self._draft: Query | None = None

    def add_hearing(self, hearing: Hearing) -> list[Query]:
        """Process an update. If the speech was no question, return a query without keyframes."""
        utterance = hearing.utterance
        self._speaking = hearing.state is HearingState.SPEAKING
        self._partial_transcript = utterance if hearing.state is HearingState.PAUSED else None
        if hearing.state is HearingState.NO_QUESTION:
            return [empty_query("", utterance)]
        if not self.focus_for(utterance):
            self._focus = self._builder.new_focus(utterance.start_ns)
            self._announced_focus, self._steps = None, 0
        return self.poll()

    def end_speech(self, utterance: Utterance) -> None:
        """Stop predicting `utterance`, since its final transcript has arrived."""
        if self.focus_for(utterance):
            self._speaking, self._partial_transcript = False, None

    def take_draft(self, utterance: Utterance) -> Query | None:
        """The query built at the last pause, if the wearer said nothing after that pause."""
        draft, self._draft = self._draft, None
        # A follow-up is rebuilt, because its parent may have changed since the pause.
        is_final = draft and draft.utterance == utterance and not draft.parent_id
        return draft if is_final else None

    def focus_for(self, utterance: Utterance) -> FocusTracker | None:
        """The tracker that has followed `utterance` from its start, if there is one."""
        return self._focus if self._focus and self._focus.start_ns == utterance.start_ns else None

    def poll(self) -> list[Query]:
        """Return the provisional query that the buffered data now allows, if any.

        There is one without words whenever the focus moves, and one with the partial transcript
        at each pause.
        """
        if self._partial_transcript and self._has_reached(self._partial_transcript.end_ns):
            self._draft, self._partial_transcript = self._build(self._partial_transcript), None
            return [self._draft]
        if not (self._focus and self._speaking and self._steps < _MAX_STEPS):
            return []
        step_ns = self._focus.start_ns + self._steps * FOCUS_STEP_NS
        if not self._has_reached(step_ns):
            return []
        self._steps += 1
        # Even without a focus, building the query caches the frames' ego-motion.
        query = self._build(self._focus.placeholder_utterance(step_ns))
        if not query.focus or query.focus == self._announced_focus:
            return []
        self._announced_focus = query.focus
        without_words = replace(query.utterance, words=())
        return [replace(query, utterance=without_words, referents=(query.focus,))]
