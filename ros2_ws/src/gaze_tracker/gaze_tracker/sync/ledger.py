"""Which questions have been taken and not ended, kept so that a restart can end them."""

from gaze_core.memory import Memory
from gaze_core.records import Answer, Failure, Status, Utterance

_REMEMBERED = 64
"""More than the utterances that all their publishers keep for a restarted node."""


class Ledger:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self.taken: int = memory.get("taken", 0)
        self._open: dict[str, tuple[int, str]] = memory.get("open", {})
        self._recent: list[str] = memory.get("recent", [])
        self._from_before = set(self._recent)

    def take(self, utterance: Utterance) -> bool:
        """False for one that was taken before the restart, and has come again."""
        key = f"{utterance.start_ns} {utterance.end_ns}"
        if key in self._from_before:
            self._from_before.remove(key)
            return False
        self.taken += 1
        self._open[f"q{self.taken}"] = utterance.start_ns, utterance.text
        self._recent = [*self._recent, key][-_REMEMBERED:]
        self._memory.keep(taken=self.taken, open=self._open, recent=self._recent)
        return True

    def end(self, answer: Answer) -> None:
        self._open.pop(answer.query_id, None)
        self._memory.keep(open=self._open)

    def interrupted(self) -> list[Answer]:
        """A failure for each open question."""
        detail = "The synchronizer was restarted. Ask again."
        return [
            Answer(name, start_ns, text, Status.FAILED, failure=Failure.INTERRUPTED, detail=detail)
            for name, (start_ns, text) in self._open.items()
        ]
