"""Prints and saves the answers, and takes typed questions."""

import os
import select
import sys
import time
from dataclasses import dataclass
from typing import Any

from rclpy.executors import Executor
from std_msgs.msg import Bool, String

from askgaze.configuration import OutputSettings
from askgaze.nodes.roster import Roster
from askgaze.results import Results
from gaze_core import topics
from gaze_core.messages import from_messages
from gaze_core.records import Answer, Query
from gaze_core.ros.node import GraphNode, run
from gaze_core.ros.status import PROCESS
from gaze_core.settings import Settings, setting

_RETYPE_AFTER_S = 1.0
"""By then a restarted synchronizer has named the questions that it had taken."""


@dataclass(frozen=True)
class TerminalSettings(Settings):
    typing: int = setting(0, "1 makes each line of standard input a question.", within=(0, 1))
    button: int = setting(0, "1 makes an empty line press or release talk.", within=(0, 1))


class TerminalNode(GraphNode):
    def __init__(self) -> None:
        super().__init__("terminal")
        self._results = Results(self.settings(OutputSettings).out, goes_on=self.memory.restarted)
        settings = self.settings(TerminalSettings)
        self._typing, self._has_button = bool(settings.typing), bool(settings.button)
        self._roster = Roster(self)
        self._ready = self._pressed = False
        self._line = b""
        self._untaken: list[str] = []
        self._synchronizer: tuple[int, float] = (0, 0.0)
        """Its process, and when that was first seen."""
        self._queries: dict[str, Query] = {}
        self._answers: dict[str, Answer] = {}
        self._typed, self._talk = self.publisher(topics.TYPED), self.publisher(topics.TALK)
        self.status.counts["answers"] = 0
        self.subscribe(topics.QUERIES, self._on_query)
        self.subscribe(topics.ANSWERS, self._on_answer, catch_up=True)
        self.every(0.1, self._poll)

    def stop(self, executor: Executor) -> None:
        self.drain(executor)

    def _on_query(self, message: Any) -> None:
        self._queries[message.id] = from_messages.query(message)
        self._taken(message.id, message.utterance.text)
        self._draw(message.id)

    def _on_answer(self, message: Any) -> None:
        shown = self.memory.get("shown", [])
        if self.memory.lasts and message.query_id in shown:
            return
        answer = self._answers[message.query_id] = from_messages.answer(message)
        self._taken(answer.query_id, answer.question)
        self.surviving(self._results.add)(answer)
        self.memory.keep(shown=[*shown, answer.query_id][-2 * topics.ANSWERS.kept :])
        self._draw(answer.query_id)

    def _taken(self, query_id: str, text: str) -> None:
        is_news = (query_id in self._queries) != (query_id in self._answers)
        if is_news and text in self._untaken:
            self._untaken.remove(text)

    def _draw(self, query_id: str) -> None:
        """Once both are here: the two topics are not ordered against each other."""
        if query_id in self._queries and query_id in self._answers:
            self.count("answers")
            self._results.add_pictures(self._queries.pop(query_id), self._answers.pop(query_id))

    def _poll(self) -> None:
        if not self._ready and not self._roster.waiting_for():
            self._ready = True
            how = "Press Enter and ask" if self._has_button else "Ask aloud"
            print(
                f"Ready. {how}, or type a question." if self._typing else "Playing.",
                file=sys.stderr,
            )
        if self._ready and self._retyped() and self._typing:
            self._read()

    def _retyped(self) -> bool:
        """Type again what a killed synchronizer never took. False until that is done."""
        if not (status := self._roster.statuses.get("synchronizer")):
            return True
        (process, since), now = self._synchronizer, time.monotonic()
        if status.counts[PROCESS] != process:
            self._synchronizer = status.counts[PROCESS], now if process else 0.0
        elif since and now - since > _RETYPE_AFTER_S:
            self._synchronizer = process, 0.0
            for text in self._untaken:
                self._typed.publish(String(data=text))
        return not self._synchronizer[1]

    def _read(self) -> None:
        if not select.select([sys.stdin], [], [], 0)[0]:
            return
        typed = os.read(sys.stdin.fileno(), 4096)
        self._typing = bool(typed)
        *lines, self._line = (self._line + (typed or b"\n")).split(b"\n")
        for line in lines:
            if text := line.decode(errors="replace").strip():
                self._untaken.append(text)
                self._typed.publish(String(data=text))
            elif self._has_button and typed:
                self._pressed = not self._pressed
                self._talk.publish(Bool(data=self._pressed))
                print(
                    "Listening. Enter ends it." if self._pressed else "Not listening.",
                    file=sys.stderr,
                )


def main() -> None:
    run(TerminalNode)


if __name__ == "__main__":
    main()
