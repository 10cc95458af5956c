"""Makes a query of each utterance, asks the VLM, and publishes each question's one outcome."""

import time
from functools import partial
from typing import Any

from gaze_interfaces.action import Ask
from rclpy.action import ActionClient
from rclpy.executors import Executor
from std_srvs.srv import Trigger

from gaze_core import from_messages, topics
from gaze_core.outcomes import answer_to, failure_of
from gaze_core.records import Answer, Failure, Query, Status
from gaze_core.ros import to_messages
from gaze_core.ros.node import GraphNode, run
from gaze_tracker.inquiries import Inquiries, QueueSettings
from gaze_tracker.queries import QueryBuilder
from gaze_tracker.synchronizer import Synchronizer

_TICK_S = 0.1


class SynchronizerNode(GraphNode):
    def __init__(self) -> None:
        super().__init__("synchronizer")
        builder = QueryBuilder.pick(self.values(QueryBuilder.GROUPS))
        self._core = core = Synchronizer(builder, headset=self.get_namespace().strip("/"))
        self._inquiries = Inquiries(self.settings(QueueSettings))
        self._goal: Any = None
        self._ask = ActionClient(self, Ask, topics.ASK_ACTION)
        self._utterances = self.publisher(topics.UTTERANCES)
        self._queries = self.publisher(topics.QUERIES)
        self._partial_answers = self.publisher(topics.PARTIAL_ANSWERS)
        self._answers = self.publisher(topics.ANSWERS)
        self.subscribe(topics.CAMERA, lambda m: setattr(core, "camera", from_messages.camera(m)))
        self.subscribe(topics.FRAMES, lambda m: self._put(core.add_frame(from_messages.frame(m))))
        self.subscribe(
            topics.GAZE, lambda m: self._put(core.add_gaze(from_messages.gaze_sample(m)))
        )
        self.subscribe(
            topics.UTTERANCES, lambda m: self._put(core.add_utterance(from_messages.utterance(m)))
        )
        self.subscribe(topics.TYPED, self._on_typed)
        self.create_service(Trigger, topics.CANCEL_SERVICE, self._on_cancel)
        self.create_timer(_TICK_S, self._tick)

    def stop(self, executor: Executor) -> None:
        self._put(self._core.flush())
        self._end(self._inquiries.cancel_all())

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
            self._queries.publish(to_messages.query(query))
            for refusal in self._inquiries.add(query):
                self._answers.publish(to_messages.answer(refusal))
            self._ask_next()

    def _ask_next(self) -> None:
        if not self.done and self._ask.server_is_ready() and (query := self._inquiries.take_next()):
            goal = Ask.Goal(query=to_messages.query(query))
            sent = self._ask.send_goal_async(goal, partial(self._on_feedback, query))
            sent.add_done_callback(partial(self._on_sent, query))

    def _on_sent(self, query: Query, sent: Any) -> None:
        goal = sent.result()
        if not goal.accepted:
            self._inquiries.refused(query)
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

    def _end(self, answers: list[Answer]) -> None:
        for answer in answers:
            self._answers.publish(to_messages.answer(answer))
        if self._goal and not self._inquiries.asking:
            self._goal.cancel_goal_async()
            self._goal = None


def main() -> None:
    run(SynchronizerNode)


if __name__ == "__main__":
    main()
