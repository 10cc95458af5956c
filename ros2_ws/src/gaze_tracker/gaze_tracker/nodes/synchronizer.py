"""Makes a query of each utterance, asks the VLM, and publishes each question's one outcome."""

import time
from functools import partial
from typing import Any

from gaze_interfaces.action import Ask
from rclpy.action import ActionClient
from rclpy.executors import Executor
from std_srvs.srv import Trigger

from gaze_core import topics
from gaze_core.messages import from_messages
from gaze_core.outcomes import answer_to, failure_of
from gaze_core.records import Answer, Controls, Failure, Query, Status
from gaze_core.ros import to_messages
from gaze_core.ros.node import GraphNode, run
from gaze_core.ros.status import PROCESS, NodeStatus, Phase
from gaze_tracker.queries import QueryBuilder
from gaze_tracker.settings import QUERY_GROUPS, QueueSettings
from gaze_tracker.sync.ledger import Ledger
from gaze_tracker.sync.question_queue import QuestionQueue
from gaze_tracker.sync.synchronizer import Synchronizer

_TICK_S = 0.1


class SynchronizerNode(GraphNode):
    def __init__(self) -> None:
        super().__init__("synchronizer")
        own = self.values(QUERY_GROUPS)
        builder = QueryBuilder.pick(self.condition() or own)
        queue, headset = self.settings(QueueSettings), self.get_namespace().strip("/")
        self._ledger = Ledger(self.memory)
        self._core = core = Synchronizer(builder, headset, self._ledger.taken)
        self._inquiries = QuestionQueue(queue)
        self._goal: Any = None
        self._vlm_namespace = f"/{queue.vlm_namespace.strip('/') or headset}".rstrip("/")
        self._vlm: NodeStatus | None = None
        self._ask = ActionClient(self, Ask, f"{self._vlm_namespace}/{topics.ASK_ACTION}")
        self._utterances = self.publisher(topics.UTTERANCES)
        self._guesses = self.publisher(topics.GUESSES)
        self._queries = self.publisher(topics.QUERIES)
        self._partial_answers = self.publisher(topics.PARTIAL_ANSWERS)
        self._answers = self.publisher(topics.ANSWERS)
        self.subscribe(topics.CAMERA, lambda m: setattr(core, "camera", from_messages.camera(m)))
        self.subscribe(topics.FRAMES, self._on_frame)
        self.subscribe(topics.GAZE, self._on_gaze)
        self.subscribe(topics.UTTERANCES, self._on_utterance, catch_up=True)
        self.subscribe(topics.HEARING, self._on_hearing)
        self.subscribe(topics.DIAGNOSTICS, self._on_diagnostics)
        self.subscribe(topics.TYPED, self._on_typed)
        self.follow_controls(self._on_controls)
        self.create_service(Trigger, topics.CANCEL_SERVICE, self._on_cancel)
        self.every(_TICK_S, self._tick)

    def start(self) -> None:
        self._publish(self._ledger.interrupted())

    def stop(self, executor: Executor) -> None:
        self._put(self._core.flush())
        self._end(self._inquiries.cancel_all())

    def _on_controls(self, former: Controls) -> None:
        changed = (former.trial, former.settings) != (self.controls.trial, self.controls.settings)
        if changed and (condition := self.condition()):
            self._put(self._core.flush())
            self._end(self._inquiries.cancel_all())
            self._core.begin(QueryBuilder.pick(condition))

    def _on_frame(self, message: Any) -> None:
        self.count("frames")
        self._put(self._core.add_frame(from_messages.frame(message)))

    def _on_gaze(self, message: Any) -> None:
        self.count("gaze samples")
        if (sample := from_messages.gaze_sample(message)).in_frame:
            self.count("gaze samples on the frame")
        self._put(self._core.add_gaze(sample))

    def _on_hearing(self, message: Any) -> None:
        self._guess(self._core.provisional_queries.hear(from_messages.hearing(message)))

    def _on_utterance(self, message: Any) -> None:
        started_ns = time.thread_time_ns()
        if self._ledger.take(utterance := from_messages.utterance(message)):
            self._put(self._core.add_utterance(utterance))
        self.status.counts["last utterance µs"] = (time.thread_time_ns() - started_ns) // 1000

    def _on_diagnostics(self, message: Any) -> None:
        """An action's client is never told that its server died, so it watches the process."""
        for status in message.status:
            if status.name == f"{self._vlm_namespace}/vlm":
                before, self._vlm = self._vlm, NodeStatus.from_message(status)
                if before and before.counts[PROCESS] != self._vlm.counts[PROCESS]:
                    self._on_vlm_restarted()

    def _on_vlm_restarted(self) -> None:
        query, accepted, self._goal = self._inquiries.asking, self._goal, None
        if query and accepted:
            detail = "The model's node crashed, hung or was killed, and is restarted. Ask again."
            self._end(self._inquiries.finish(query, failure_of(query, Failure.INTERRUPTED, detail)))
        elif query:
            self._inquiries.requeue(query)

    def _on_typed(self, message: Any) -> None:
        """It goes round by the topic, so that it is recorded and handled as a spoken one is."""
        self.count("questions")
        self._utterances.publish(to_messages.utterance(self._core.typed(message.data)))

    def _on_cancel(self, request: Any, response: Any) -> Any:
        cancelled = self._inquiries.cancel_all()
        self._end(cancelled)
        response.success, response.message = bool(cancelled), f"{len(cancelled)} cancelled"
        return response

    def _tick(self) -> None:
        now_ns = time.monotonic_ns()
        self._put(self._core.tick(now_ns))
        self._end(self._inquiries.tick(now_ns))
        self._ask_next()

    def _put(self, queries: list[Query]) -> None:
        for query in queries:
            ended = self._inquiries.add(query)
            self._ask_next()
            self._queries.publish(to_messages.query(query))
            self._publish(ended)
        self._guess(self._core.provisional_queries.poll())

    def _guess(self, queries: list[Query]) -> None:
        for query in queries:
            self._guesses.publish(to_messages.query(self._inquiries.with_last_answer(query)))

    def _ask_next(self) -> None:
        if self.done or (self._vlm and self._vlm.phase is Phase.STARTING):
            return
        if self._ask.server_is_ready() and (query := self._inquiries.take_next()):
            goal = Ask.Goal(query=to_messages.query(query))
            sent = self._ask.send_goal_async(goal, partial(self._on_feedback, query))
            sent.add_done_callback(partial(self._on_sent, query))

    def _on_sent(self, query: Query, sent: Any) -> None:
        goal = sent.result()
        if not goal.accepted:
            self._inquiries.requeue(query)
        elif self._inquiries.asking is query:
            self._goal = goal
            goal.get_result_async().add_done_callback(partial(self._on_result, query))
        else:
            goal.cancel_goal_async()

    def _on_feedback(self, query: Query, message: Any) -> None:
        if self._inquiries.asking is query:
            so_far = answer_to(query, Status.PARTIAL, message.feedback.text)
            self._partial_answers.publish(to_messages.answer(so_far))

    def _on_result(self, query: Query, finished: Any) -> None:
        if self._inquiries.asking is not query:
            return
        self._goal, message = None, finished.result().result.answer
        lost = failure_of(query, Failure.VLM_UNAVAILABLE, "The VLM node dropped the question.")
        answer = from_messages.answer(message) if message.status else lost
        self._end(self._inquiries.finish(query, answer))
        self._ask_next()

    def _publish(self, answers: list[Answer]) -> None:
        for answer in answers:
            self._answers.publish(to_messages.answer(answer))
            self._ledger.end(answer)

    def _end(self, answers: list[Answer]) -> None:
        self._publish(answers)
        if self._goal and not self._inquiries.asking:
            self._goal.cancel_goal_async()
            self._goal = None


def main() -> None:
    run(SynchronizerNode)


if __name__ == "__main__":
    main()
