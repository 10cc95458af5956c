"""Serves the Ask action. Configuring loads the model; only an active node takes questions."""

import faulthandler
import gc
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from gaze_interfaces.action import Ask
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import Executor, MultiThreadedExecutor
from rclpy.lifecycle import LifecycleNodeMixin, TransitionCallbackReturn

from gaze_core import topics
from gaze_core.errors import InputError, one_line
from gaze_core.messages import from_messages
from gaze_core.outcomes import answer_to
from gaze_core.records import Answer, Failure, Status
from gaze_core.ros import to_messages
from gaze_core.ros.node import GraphNode, run
from gaze_core.ros.status import CONDITION, Phase, checksum
from gaze_core.settings import Value
from gaze_vlm.answerer import answer
from gaze_vlm.models.loading import load_model
from gaze_vlm.settings import (
    MODEL_GROUPS,
    LifecycleSettings,
    MethodSettings,
    ModelSettings,
    ServerSettings,
)
from gaze_vlm.work_ahead import WorkAheadScheduler

_MOST_GOALS = 8


class VlmNode(LifecycleNodeMixin, GraphNode):
    def __init__(self) -> None:
        GraphNode.__init__(self, "vlm")
        LifecycleNodeMixin.__init__(self)
        own = self.values(MODEL_GROUPS)
        self._chosen = _chosen(self.condition() or own)
        self._switching = ThreadPoolExecutor(1)
        lifecycle = self.settings(LifecycleSettings)
        self._start_state, self._hang_s = lifecycle.start_state, lifecycle.hang_s
        self._worker: WorkAheadScheduler | None = None
        self._goals: set[bytes] = set()
        self._speech = self.publisher(topics.ANSWER_AUDIO)
        if lifecycle.work_ahead:
            self.subscribe(topics.GUESSES, self._on_guess)
        if self.in_study:
            self.follow_controls(lambda _: self._on_controls())
        self.status.phase = Phase.STARTING
        self._server = ActionServer(
            self,
            Ask,
            topics.ASK_ACTION,
            self._execute,
            callback_group=ReentrantCallbackGroup(),
            goal_callback=self._on_goal,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            result_timeout=60,
        )

    def start(self) -> None:
        self.publish_status()  # So that the question of a killed forerunner ends now.
        if self._start_state != "unconfigured":
            self._load()  # Outside the transition, which would swallow an error or a Ctrl-C.
            self.trigger_configure()
        if self._start_state == "active":
            self.trigger_activate()

    def stop(self, executor: Executor) -> None:
        self._switching.shutdown(cancel_futures=True)
        self._unload()

    def on_configure(self, state: Any) -> Any:
        try:
            self._load()
        except InputError as error:
            self.warn(str(error))
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, state: Any) -> Any:
        self.status.phase = Phase.READY
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: Any) -> Any:
        self.status.phase = Phase.STARTING
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, state: Any) -> Any:
        done = self.on_deactivate(state)
        self._unload()
        return done

    on_shutdown = on_cleanup

    def _load(self) -> None:
        if self._worker is None:
            method, model, server = self._chosen
            self._worker = WorkAheadScheduler(load_model(model, True, method, server), method)

    def _unload(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            worker.close()

    def _on_controls(self) -> None:
        if condition := self.condition():
            self._switching.submit(self._switch, condition, checksum(self.controls.settings))

    def _switch(self, condition: dict[str, Value], name: int) -> None:
        """The old model goes first, so that only one is ever in memory."""
        try:
            if (chosen := _chosen(condition)) != self._chosen or not self._worker:
                self._chosen, self.status.phase = chosen, Phase.STARTING
                self._unload()
                gc.collect()
                self._load()
                self.status.phase, self.status.warning = Phase.READY, ""
            self.status.counts[CONDITION] = name
        except Exception as error:  # Nobody waits for this thread's result.
            self.warn(f"This condition's model did not load: {one_line(error)}")

    def _on_guess(self, message: Any) -> None:
        if (worker := self._worker) and self.status.phase is Phase.READY:
            with suppress(ValueError):
                worker.guess(from_messages.query(message))

    def _on_goal(self, request: Any) -> Any:
        has_room = self.status.phase is Phase.READY and len(self._goals) < _MOST_GOALS
        return GoalResponse.ACCEPT if has_room else GoalResponse.REJECT

    def _execute(self, goal: Any) -> Any:
        self._goals.add(key := bytes(goal.goal_id.uuid))
        try:
            outcome = self._answer(goal)
        finally:
            self._goals.remove(key)
        if outcome.speech and goal.request.query.headset in ("", self.get_namespace().strip("/")):
            self._speech.publish(to_messages.audio_chunk(outcome.speech))
        if outcome.status is Status.ANSWERED:
            goal.succeed()
        elif goal.is_cancel_requested:
            goal.canceled()
        else:
            goal.abort()
        return Ask.Result(answer=to_messages.answer(outcome))

    def _answer(self, goal: Any) -> Answer:
        message = goal.request.query
        try:
            query = from_messages.query(message)
        except (InputError, ValueError) as error:
            asked = from_messages.utterance(message.utterance)
            failed = Answer(message.id, asked.start_ns, asked.text, Status.FAILED)
            return replace(failed, failure=Failure.BAD_QUERY, detail=one_line(error))
        if (worker := self._worker) is None:
            return answer_to(query, Status.CANCELLED)

        def on_text(text: str) -> None:
            goal.publish_feedback(Ask.Feedback(text=text))

        if len(self._goals) == 1:  # Work ahead can hang too.
            self._expect_a_token()
        with worker.turn(query) as timings_ms:
            self._expect_a_token()
            cancelled = partial(self._is_cancelled, goal)
            model, method = worker.model, worker.method
            outcome = answer(
                query, model, method, on_text, cancelled, on_token=self._expect_a_token
            )
            faulthandler.cancel_dump_traceback_later()
        return replace(outcome, timings_ms=outcome.timings_ms | timings_ms)

    def _is_cancelled(self, goal: Any) -> bool:
        return goal.is_cancel_requested or self.done or self.status.phase is not Phase.READY

    def _expect_a_token(self) -> None:
        """Or show where it hangs, and exit. This watchdog needs no lock that the model may hold."""
        if self.memory.lasts:
            faulthandler.dump_traceback_later(self._hang_s, exit=True)


def _chosen(values: dict[str, Value]) -> tuple[MethodSettings, ModelSettings, ServerSettings]:
    return MethodSettings.pick(values), ModelSettings.pick(values), ServerSettings.pick(values)


def main() -> None:
    # A thread for each goal that waits, and two to take cancellations and transitions.
    run(VlmNode, partial(MultiThreadedExecutor, _MOST_GOALS + 2))


if __name__ == "__main__":
    main()
