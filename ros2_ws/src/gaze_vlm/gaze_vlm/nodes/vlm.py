"""Serves the Ask action. Configuring loads the model, and only an active node accepts goals."""

import faulthandler
import gc
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import lru_cache, partial

from gaze_interfaces.action import Ask
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import Executor, MultiThreadedExecutor
from rclpy.lifecycle import LifecycleNodeMixin, LifecycleState, TransitionCallbackReturn
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image

from gaze_core import topics
from gaze_core.errors import InputError, one_line
from gaze_core.messages import from_messages
from gaze_core.node_state import Phase, condition_checksum
from gaze_core.outcomes import answer_to
from gaze_core.process import lower_priority, release_freed_memory
from gaze_core.records import Answer, Controls, Failure, Query, SceneView, Status
from gaze_core.ros.codecs import to_messages
from gaze_core.ros.controls import ControlsState
from gaze_core.ros.node import GraphNode
from gaze_core.ros.spin import run_node
from gaze_core.settings import Values
from gaze_vlm.answerer import answer
from gaze_vlm.dialogue import Conversation
from gaze_vlm.grounding.depth import decode_depth
from gaze_vlm.models.loading import load_model
from gaze_vlm.node_types import VLM, VlmWiring
from gaze_vlm.settings import LifecycleSettings, MethodSettings, ModelSettings, ServerSettings
from gaze_vlm.work_ahead import WorkAheadScheduler

_MAX_GOALS = 8
_NICENESS = 8


class VlmNode(LifecycleNodeMixin, GraphNode):
    def __init__(self) -> None:
        GraphNode.__init__(self, VLM)
        LifecycleNodeMixin.__init__(self)
        self.state.phase = Phase.STARTING
        self._lifecycle = LifecycleSettings.pick(self.values)
        self._controls = ControlsState(self)
        self._settings = _model_settings(self._controls.condition() or self.values)
        self._condition_loader = ThreadPoolExecutor(1)
        self._scheduler: WorkAheadScheduler | None = None
        self._goal_ids: set[bytes] = set()
        self._answer_audio = self.outputs.of_records(topics.ANSWER_AUDIO)
        self._objects = self.outputs.of_records(topics.OBJECTS)
        self._conversation = Conversation()
        self._conversation_of_other = lru_cache(_MAX_GOALS)(lambda _headset: Conversation())
        if depth_topic := self._lifecycle.depth_topic:
            self.create_subscription(Image, depth_topic, self._on_depth, qos_profile_sensor_data)
        encode_ahead = self._lifecycle.encode_ahead if self._lifecycle.work_ahead else "never"
        if encode_ahead != "never":
            self.subscribe(topics.GUESSES, self._on_provisional_query)
        if encode_ahead == "gaze":
            self.subscribe(topics.SCENE_VIEWS, self._on_scene_view)
        if self._controls.in_study:
            self._controls.follow(self._on_controls)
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
        self.publish_state()  # After a restart, this fails the interrupted question at once.
        if self._lifecycle.start_state != "unconfigured":
            self._load()  # Outside the transition, which would swallow an error or a Ctrl-C.
            self.trigger_configure()
        if self._lifecycle.start_state == "active":
            self.trigger_activate()

    def stop(self, executor: Executor) -> None:
        self._condition_loader.shutdown(cancel_futures=True)
        self._unload()

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        try:
            self._load()
        except InputError as error:
            self.warn(str(error))
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.state.phase = Phase.READY
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.state.phase = Phase.STARTING
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        result = self.on_deactivate(state)
        self._unload()
        return result

    on_shutdown = on_cleanup

    def _load(self) -> None:
        if self._scheduler is None:
            method, model, server = self._settings
            given = "", self.values["server_url"], *VlmWiring.pick(self.values).study_servers
            if server.server_url not in given:
                raise InputError(f"The study file names no server at {server.server_url}.")
            self._scheduler = WorkAheadScheduler(
                load_model(model, True, method, server), method, self._conversation
            )
            release_freed_memory()  # Loading leaves about 500 MB.

    def _unload(self) -> None:
        scheduler, self._scheduler = self._scheduler, None
        if scheduler:
            scheduler.close()

    def _on_controls(self, previous: Controls) -> None:
        if condition := self._controls.condition():
            checksum = condition_checksum(self._controls.current.settings)
            self._condition_loader.submit(self._load_condition, condition, checksum)

    def _load_condition(self, condition: Values, checksum: int) -> None:
        """Switch to a study's condition. The old model is freed first, to save memory."""
        try:
            if (settings := _model_settings(condition)) != self._settings or not self._scheduler:
                self._settings, self.state.phase = settings, Phase.STARTING
                self._unload()
                gc.collect()
                self._load()
                self.state.phase, self.state.warning = Phase.READY, ""
            self.state.condition_checksum = checksum
        except Exception as error:  # Nobody reads this thread's result.
            self.warn(f"This condition's model did not load: {one_line(error)}")

    def _on_provisional_query(self, query: Query) -> None:
        if (scheduler := self._scheduler) and self.state.phase is Phase.READY:
            scheduler.add_guess(query)

    def _on_scene_view(self, view: SceneView) -> None:
        if (scheduler := self._scheduler) and self.state.phase is Phase.READY:
            scheduler.add_scene_view(view)

    def _on_depth(self, message: Image) -> None:
        layout = message.encoding, message.width, message.height, message.step
        try:
            depth = decode_depth(bytes(message.data), *layout, bool(message.is_bigendian))
        except InputError as error:
            self.warn(f"A depth image was skipped: {error}")
        else:
            self._conversation.depth.add(from_messages.stamp_ns(message.header.stamp), depth)

    def _on_goal(self, request: Ask.Goal) -> GoalResponse:
        has_room = self.state.phase is Phase.READY and len(self._goal_ids) < _MAX_GOALS
        return GoalResponse.ACCEPT if has_room else GoalResponse.REJECT

    def _execute(self, goal: ServerGoalHandle) -> Ask.Result:
        self._goal_ids.add(goal_id := bytes(goal.goal_id.uuid))
        try:
            outcome = self._answer(goal)
        finally:
            self._goal_ids.remove(goal_id)
        if outcome.speech and self._is_ours(goal):
            self._answer_audio.publish(outcome.speech)
        if outcome.status is Status.ANSWERED:
            goal.succeed()
        elif goal.is_cancel_requested:
            goal.canceled()
        else:
            goal.abort()
        return Ask.Result(answer=to_messages.answer(outcome))

    def _answer(self, goal: ServerGoalHandle) -> Answer:
        message = goal.request.query
        try:
            query = from_messages.query(message)
        except (InputError, ValueError) as error:
            utterance = from_messages.utterance(message.utterance)
            failed = Answer(message.id, utterance.start_ns, utterance.text, Status.FAILED)
            return replace(failed, failure=Failure.BAD_QUERY, detail=one_line(error))
        if (scheduler := self._scheduler) is None:
            return answer_to(query, Status.CANCELLED)

        if len(self._goal_ids) == 1:  # Work on a provisional query can hang too.
            self._reset_watchdog()
        is_ours = self._is_ours(goal)
        with scheduler.acquire(query) as timings_ms:
            self._reset_watchdog()
            outcome = answer(
                query,
                scheduler.model,
                scheduler.method,
                on_text=lambda text: goal.publish_feedback(Ask.Feedback(text=text)),
                cancelled=partial(self._is_cancelled, goal),
                on_token=self._reset_watchdog,
                on_objects=self._objects.publish if is_ours else lambda _: None,
                conversation=self._conversation
                if is_ours
                else self._conversation_of_other(query.headset),
            )
            faulthandler.cancel_dump_traceback_later()
        return replace(outcome, timings_ms=outcome.timings_ms | timings_ms)

    def _is_ours(self, goal: ServerGoalHandle) -> bool:
        """False for a question from another headset, whose graph shares this node."""
        return goal.request.query.headset in ("", self.get_namespace().strip("/"))

    def _is_cancelled(self, goal: ServerGoalHandle) -> bool:
        return goal.is_cancel_requested or self.should_exit or self.state.phase is not Phase.READY

    def _reset_watchdog(self) -> None:
        """In a live graph, print a traceback and exit unless this is called again in `hang_s`.

        `faulthandler` works even if the hung model holds the GIL.
        """
        if self.restart_state.is_persistent:
            faulthandler.dump_traceback_later(self._lifecycle.hang_s, exit=True)


def _model_settings(values: Values) -> tuple[MethodSettings, ModelSettings, ServerSettings]:
    return MethodSettings.pick(values), ModelSettings.pick(values), ServerSettings.pick(values)


def main() -> None:
    lower_priority(_NICENESS)  # Speech recognition goes before work ahead.
    # One thread for each waiting goal, and two for cancellations and lifecycle transitions.
    run_node(VlmNode, partial(MultiThreadedExecutor, _MAX_GOALS + 2))


if __name__ == "__main__":
    main()
