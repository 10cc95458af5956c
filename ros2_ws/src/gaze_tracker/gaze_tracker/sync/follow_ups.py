"""Follow-up questions, such as "and what is it for?", which reuse the previous query's referent."""

from dataclasses import replace

from gaze_core.clock import to_ns
from gaze_core.language import refers_back
from gaze_core.records import Answer, Query, Status, Utterance


def follow_up_query(
    query_id: str, utterance: Utterance, previous: Query | None, within_s: float
) -> Query | None:
    """The previous query with the new utterance, or None if the utterance is not a follow-up."""
    if not (previous and previous.keyframes and refers_back(utterance.text)):
        return None
    if not 0 <= utterance.start_ns - previous.utterance.end_ns < to_ns(within_s):
        return None
    return replace(
        previous,
        id=query_id,
        utterance=utterance,
        parent_id=previous.id,
        parent_question=previous.utterance.text,
    )


def with_parent_answer(query: Query, last: Answer | None) -> Query:
    """Add the `last` answer to a follow-up, if it answers the follow-up's parent.

    This is a separate step because a follow-up can be asked before its parent is answered.
    """
    if last and last.query_id == query.parent_id and last.status is Status.ANSWERED:
        return replace(query, parent_answer=last.text)
    return query
