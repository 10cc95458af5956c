"""Prints and saves the answers, and takes typed questions."""

import os
import select
import sys
from dataclasses import dataclass
from typing import Any

from rclpy.executors import Executor
from std_msgs.msg import String

from askgaze.configuration import OutputSettings
from askgaze.nodes.roster import Roster
from askgaze.results import Results
from gaze_core import from_messages, topics
from gaze_core.records import Answer, Query
from gaze_core.ros.node import GraphNode, run
from gaze_core.settings import Settings, setting


@dataclass(frozen=True)
class ConsoleSettings(Settings):
    typing: int = setting(0, "1 makes each line of standard input a question.", within=(0, 1))


class ConsoleNode(GraphNode):
    def __init__(self) -> None:
        super().__init__("console")
        self._results = Results(self.settings(OutputSettings).out)
        self._typing = bool(self.settings(ConsoleSettings).typing)
        self._roster = Roster(self)
        self._ready = False
        self._line = b""
        self._queries: dict[str, Query] = {}
        self._answers: dict[str, Answer] = {}
        self._typed = self.publisher(topics.TYPED)
        self.status.counts["answers"] = 0
        self.subscribe(topics.QUERIES, self._on_query)
        self.subscribe(topics.ANSWERS, self._on_answer)
        self.create_timer(0.1, self._poll)

    def stop(self, executor: Executor) -> None:
        self.drain(executor)

    def _on_query(self, message: Any) -> None:
        self._queries[message.id] = from_messages.query(message)
        self._draw(message.id)

    def _on_answer(self, message: Any) -> None:
        answer = self._answers[message.query_id] = from_messages.answer(message)
        self._results.add(answer)
        self._draw(answer.query_id)

    def _draw(self, query_id: str) -> None:
        """Once both are here: the two topics are not ordered against each other."""
        if query_id in self._queries and query_id in self._answers:
            self.count("answers")
            self._results.add_pictures(self._queries.pop(query_id), self._answers.pop(query_id))

    def _poll(self) -> None:
        if not self._ready and not self._roster.waiting_for():
            self._ready = True
            print(
                "Ready. Ask aloud, or type a question." if self._typing else "Playing.",
                file=sys.stderr,
            )
        if self._ready and self._typing and select.select([sys.stdin], [], [], 0)[0]:
            typed = os.read(sys.stdin.fileno(), 4096)
            self._typing = bool(typed)
            *lines, self._line = (self._line + (typed or b"\n")).split(b"\n")
            for line in filter(bytes.strip, lines):
                self._typed.publish(String(data=line.decode(errors="replace").strip()))


def main() -> None:
    run(ConsoleNode)


if __name__ == "__main__":
    main()
