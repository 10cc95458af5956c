"""A question such as "and what is it for?" is about the last question's thing, wherever gaze is."""

from dataclasses import replace

from gaze_core.clock import to_ns
from gaze_core.language import refers_back
from gaze_core.records import Answer, Query, Status, Utterance


def follow_up(
    query_id: str, utterance: Utterance, last: Query | None, within_s: float
) -> Query | None:
    """The last query under the new words, or None if they begin a new subject."""
    if not (last and last.keyframes and refers_back(utterance.text)):
        return None
    if not 0 <= utterance.start_ns - last.utterance.end_ns < to_ns(within_s):
        return None
    earlier = last.utterance.text
    return replace(
        last, id=query_id, utterance=utterance, parent_id=last.id, parent_question=earlier
    )


def with_parent_answer(query: Query, last: Answer | None) -> Query:
    """A follow-up may be asked before its parent is answered, so that is added on its turn."""
    if last and last.query_id == query.parent_id and last.status is Status.ANSWERED:
        return replace(query, parent_answer=last.text)
    return query
