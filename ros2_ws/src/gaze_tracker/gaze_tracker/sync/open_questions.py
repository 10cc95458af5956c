"""Saves which questions have no outcome yet, so that a restarted synchronizer can fail them."""

from gaze_core.records import Answer, Failure, Status, Utterance
from gaze_core.restart_state import RestartState

_MAX_RECENT = 64
"""More than the utterances that all their publishers send again to a restarted node."""


class OpenQuestions:
    def __init__(self, state: RestartState) -> None:
        self._state = state
        self._open: dict[str, tuple[int, str]] = state.get("open", {})
        self._recent: list[str] = state.get("recent", [])
        self._seen_before_restart = set(self._recent)

    def is_redelivery(self, utterance: Utterance) -> bool:
        """Whether the utterance was added before the restart. True only once for each."""
        was_seen = _key(utterance) in self._seen_before_restart
        self._seen_before_restart.discard(_key(utterance))
        return was_seen

    def add(self, question_id: str, utterance: Utterance) -> None:
        self._open[question_id] = utterance.start_ns, utterance.text
        self._recent = [*self._recent, _key(utterance)][-_MAX_RECENT:]
        self._state.save(open=self._open, recent=self._recent)

    def close(self, question_id: str) -> None:
        self._open.pop(question_id, None)
        self._state.save(open=self._open)

    def interrupted(self) -> list[Answer]:
        """An `interrupted` failure for each open question."""
        detail = "The synchronizer was restarted. Ask again."
        return [
            Answer(name, start_ns, text, Status.FAILED, failure=Failure.INTERRUPTED, detail=detail)
            for name, (start_ns, text) in self._open.items()
        ]


def _key(utterance: Utterance) -> str:
    return f"{utterance.start_ns} {utterance.end_ns}"
