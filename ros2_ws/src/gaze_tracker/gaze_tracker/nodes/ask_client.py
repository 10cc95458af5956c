"""The synchronizer's client of the Ask action: it sends the queued queries one at a time."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from gaze_interfaces.action import Ask
from rclpy.action import ActionClient
from rclpy.action.client import ClientGoalHandle
from rclpy.task import Future

from gaze_core import topics
from gaze_core.messages import from_messages
from gaze_core.node_state import NodeState, Phase
from gaze_core.outcomes import answer_to, failure_of
from gaze_core.records import Answer, Failure, Query, Status
from gaze_core.ros.codecs import to_messages
from gaze_core.ros.node import GraphNode
from gaze_tracker.settings import QueueSettings
from gaze_tracker.sync.question_queue import QuestionQueue


class AskClient:
    """Passes each query's partial answers to `on_answer`, and then exactly one final answer.

    `on_restart` is called when the VLM node has restarted, and so has forgotten the conversation.
    """

    def __init__(
        self,
        node: GraphNode,
        settings: QueueSettings,
        on_answer: Callable[[Answer], None],
        on_restart: Callable[[], None],
    ) -> None:
        self._node, self._on_answer, self._on_restart = node, on_answer, on_restart
        self.queue = QuestionQueue(settings)
        self._goal: ClientGoalHandle | None = None
        self._server_state: NodeState | None = None
        shared = settings.vlm_namespace.strip("/")
        prefix = f"/{shared}/" if shared else ""
        self._client = ActionClient(node, Ask, prefix + topics.ASK_ACTION)
        states = replace(topics.NODE_STATES, name=prefix + topics.NODE_STATES.name)
        node.subscribe(states, self._on_node_state)

    def submit(self, query: Query) -> None:
        self._finish(self.queue.add(query))
        self._send_next()

    def cancel_all(self) -> int:
        """Cancel every unanswered query, and return how many there were."""
        cancelled = self.queue.cancel_all()
        self._finish(cancelled)
        return len(cancelled)

    def tick(self) -> None:
        """Fail the current query if its deadline has passed, and retry one that was rejected."""
        self._finish(self.queue.tick(time.monotonic_ns()))
        self._send_next()

    def _send_next(self) -> None:
        is_starting = self._server_state and self._server_state.phase is Phase.STARTING
        if self._node.should_exit or is_starting or not self._client.server_is_ready():
            return
        if query := self.queue.take_next():
            goal = Ask.Goal(query=to_messages.query(query))
            response = self._client.send_goal_async(goal, partial(self._on_feedback, query))
            response.add_done_callback(partial(self._on_goal_response, query))

    def _on_goal_response(self, query: Query, response: Future) -> None:
        goal = response.result()
        if not goal.accepted:
            self.queue.requeue(query)
        elif self.queue.in_flight is query:
            self._goal = goal
            goal.get_result_async().add_done_callback(partial(self._on_result, query))
        else:
            goal.cancel_goal_async()

    def _on_feedback(self, query: Query, message: Ask.Impl.FeedbackMessage) -> None:
        if self.queue.in_flight is query:
            self._on_answer(answer_to(query, Status.PARTIAL, message.feedback.text))

    def _on_result(self, query: Query, response: Future) -> None:
        if self.queue.in_flight is not query:
            return
        self._goal, message = None, response.result().result.answer
        dropped = failure_of(query, Failure.VLM_UNAVAILABLE, "The VLM node dropped the question.")
        answer = from_messages.answer(message) if message.status else dropped
        self._finish(self.queue.finish(query, answer))
        self._send_next()

    def _on_node_state(self, state: NodeState) -> None:
        """An action client is never told that its server died, so watch the server's process."""
        if state.name == "vlm":
            previous, self._server_state = self._server_state, state
            if previous and previous.process_id != state.process_id:
                self._on_server_restart()

    def _on_server_restart(self) -> None:
        self._on_restart()
        query, was_accepted, self._goal = self.queue.in_flight, self._goal, None
        if query and was_accepted:
            detail = "The model's node crashed, hung or was killed, and is restarted. Ask again."
            self._finish(self.queue.finish(query, failure_of(query, Failure.INTERRUPTED, detail)))
        elif query:
            self.queue.requeue(query)

    def _finish(self, answers: list[Answer]) -> None:
        for answer in answers:
            self._on_answer(answer)
        if self._goal and not self.queue.in_flight:
            self._goal.cancel_goal_async()
            self._goal = None
