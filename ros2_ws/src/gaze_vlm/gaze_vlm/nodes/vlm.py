"""Serves the Ask action. Configuring loads the model, and only an active node accepts goals."""

import faulthandler
import gc
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import lru_cache, partial
from threading import Condition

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
from gaze_core.node_type import CommonWiring
from gaze_core.outcomes import answer_to
from gaze_core.process import lower_priority, release_freed_memory
from gaze_core.records import Answer, Controls, Failure, Objects, Query, SceneView, Status
from gaze_core.ros.codecs import to_messages
from gaze_core.ros.controls import ControlsState
from gaze_core.ros.node import GraphNode
from gaze_core.ros.spin import run_node
from gaze_core.settings import Values
from gaze_core.settings.geometry import DepthSettings
from gaze_vlm.answerer import answer
from gaze_vlm.dialogue import Conversation
from gaze_vlm.grounding import Grounder
from gaze_vlm.models.interface import Model
from gaze_vlm.models.loading import reuse_model
from gaze_vlm.node_types import VLM, VlmWiring
from gaze_vlm.settings import LifecycleSettings, ModelSettings
from gaze_vlm.startup import AnswerSettings, check_method, check_settings, load, prepare_method
from gaze_vlm.work_ahead import WorkAheadScheduler

_MAX_GOALS, _POLL_S = 8, 0.1
_NICENESS = 8
_REPORT_PERIOD_S = 0.5


class VlmNode(LifecycleNodeMixin, GraphNode):
    def __init__(self) -> None:
        GraphNode.__init__(self, VLM)
        LifecycleNodeMixin.__init__(self)
        self.state.phase = Phase.STARTING
        self._lifecycle = LifecycleSettings.pick(self.values)
        self._settings = AnswerSettings.pick(self.values)
        self._given_servers = (
            "",
            self.values["server_url"],
            *VlmWiring.pick(self.values).study_servers,
        )
        self.changes.check, self.changes.on_change = self._check_parameters, self._on_parameters
        self._loader = ThreadPoolExecutor(1)
        self._is_active = False
        self._scheduler: WorkAheadScheduler | None = None
        self._open_goals, self._goals_changed = 0, Condition()
        self._answer_audio = self.outputs.of_records(topics.ANSWER_AUDIO)
        self._objects = self.outputs.of_records(topics.OBJECTS)
        self._used_depth = self.outputs.of_records(topics.USED_DEPTH)
        self._looked_at = self.outputs.of_records(topics.LOOKED_AT)
        # A study keeps a participant's pictures in their own folder, and its catalog as it is.
        converse = partial(Conversation, saves_lessons=not CommonWiring.pick(self.values).in_study)
        self._conversation = converse()
        self._conversation.memory.last_id = self.restart_state.get("last_object_id", 0)
        self._conversation_of_other = lru_cache(_MAX_GOALS)(lambda _headset: converse())
        if depth_topic := DepthSettings.pick(self.values).depth_topic:
            self.create_subscription(Image, depth_topic, self._on_depth, qos_profile_sensor_data)
        self.subscribe(topics.RECORDED_DEPTH, self._conversation.depth.add)
        if (encode_ahead := self._lifecycle.encode_ahead) != "never":
            self.subscribe(topics.GUESSES, self._on_provisional_query)
        if encode_ahead == "gaze":
            self.subscribe(topics.SCENE_VIEWS, self._on_scene_view)
        self.subscribe(topics.LOOKS, self._on_look)
        self.create_steady_timer(_REPORT_PERIOD_S, self._report_looks)
        self._controls = ControlsState(self).follow(self._on_controls)
        self.follow_camera_frame()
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
        self._loader.shutdown(cancel_futures=True)
        self._unload()

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        try:
            self._load()
        except InputError as error:
            self.warn(str(error))
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._is_active, self.state.phase = True, Phase.READY
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._is_active, self.state.phase = False, Phase.STARTING
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        result = self.on_deactivate(state)
        self._unload()
        gc.collect()
        release_freed_memory()
        return result

    on_shutdown = on_cleanup

    def _load(self) -> None:
        if self._scheduler is None:
            self._start_scheduler(*load(self._settings))
            release_freed_memory()  # Loading leaves about 500 MB.
        loaded = {name: value for group in self._settings for name, value in group.values().items()}
        self.state.condition_checksum = condition_checksum(loaded)

    def _start_scheduler(self, model: Model, grounder: Grounder) -> None:
        method = self._settings.method
        publish = self._publish_look if self._lifecycle.encode_ahead == "gaze" else None
        self._scheduler = WorkAheadScheduler(model, grounder, method, self._conversation, publish)

    def _unload(self) -> WorkAheadScheduler | None:
        """Stop using the networks. Only the returned scheduler still holds them."""
        scheduler, self._scheduler = self._scheduler, None
        if scheduler:
            scheduler.close()
        return scheduler

    def _check_parameters(self, values: Values) -> None:
        settings = AnswerSettings.pick(values)
        if (url := settings.server.server_url) not in self._given_servers:
            raise InputError(f"The study file names no server at {url}.")
        if url:  # A server may be slow to reply, so only loading contacts it.
            check_method(settings)
        else:
            check_settings(settings)

    def _on_parameters(self) -> None:
        """Accept no question until the new settings are in force."""
        with self._goals_changed:
            self.state.phase = Phase.STARTING
        self._loader.submit(self._switch_settings)

    def _switch_settings(self) -> None:
        with self._goals_changed:
            while self._open_goals and not self.should_exit:
                self._goals_changed.wait(_POLL_S)
        loaded_for, self._settings = self._settings.model, AnswerSettings.pick(self.values)
        try:
            was_loaded = bool(self._scheduler)
            if earlier := self._unload():
                self._reuse(earlier.model, earlier.grounder, loaded_for)
                del earlier  # Two models may not fit in memory.
                gc.collect()
            if was_loaded or self._is_active:
                self._load()
        except Exception as error:  # Nobody reads this thread's result.
            self.warn(f"The model did not load with the new settings: {one_line(error)}")
            return
        with self._goals_changed:
            if self._is_active and self._settings == AnswerSettings.pick(self.values):
                self.state.phase, self.state.warning = Phase.READY, ""

    def _reuse(self, model: Model, grounder: Grounder, loaded_for: ModelSettings) -> None:
        """Start again with the networks that are loaded, if the new settings allow that."""
        method = self._settings.method
        if reuse_model(model, loaded_for, check_settings(self._settings)):
            if grounder.segmenter != method.segmenter:
                grounder = Grounder(method.segmenter, self._settings.model)
            prepare_method(method, model, grounder, warm=True)
            self._start_scheduler(model, grounder)

    def _on_controls(self, previous: Controls) -> None:
        if self._controls.current.trial != previous.trial:
            self._conversation.memory.clear()

    def _on_provisional_query(self, query: Query) -> None:
        if (scheduler := self._scheduler) and self.state.phase is Phase.READY:
            scheduler.add_guess(query)

    def _on_scene_view(self, view: SceneView) -> None:
        if (scheduler := self._scheduler) and self.state.phase is Phase.READY:
            scheduler.add_scene_view(view)

    def _on_look(self, look: Query) -> None:
        if (scheduler := self._scheduler) and self.state.phase is Phase.READY:
            scheduler.add_look(look)

    def _report_looks(self) -> None:
        """A replay waits for the looks, where a live graph skips some."""
        scheduler = self._scheduler
        self.state.playback_limit_ns = scheduler.behind_at_ns if scheduler else None
        self.state.counts.looks_skipped = self._conversation.memory.skipped_looks

    def _on_depth(self, message: Image) -> None:
        try:
            self._conversation.depth.add(from_messages.depth(message))
        except InputError as error:
            self.warn(f"A depth image was skipped: {error}")

    def _on_goal(self, request: Ask.Goal) -> GoalResponse:
        with self._goals_changed:
            if self.state.phase is not Phase.READY or self._open_goals >= _MAX_GOALS:
                return GoalResponse.REJECT
            self._open_goals += 1
        return GoalResponse.ACCEPT

    def _execute(self, goal: ServerGoalHandle) -> Ask.Result:
        try:
            outcome = self._answer(goal)
        finally:
            with self._goals_changed:
                self._open_goals -= 1
                self._goals_changed.notify_all()
        release_freed_memory()  # Each of the executor's threads would keep what it had used.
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

        if self._open_goals == 1:  # Work on a provisional query can hang too.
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
                grounder=scheduler.grounder,
                on_token=self._reset_watchdog,
                on_objects=self._publish_objects if is_ours else lambda _: None,
                conversation=self._conversation
                if is_ours
                else self._conversation_of_other(query.headset),
            )
            faulthandler.cancel_dump_traceback_later()
        return replace(outcome, timings_ms=outcome.timings_ms | timings_ms)

    def _publish_look(self, objects: Objects) -> None:
        self._save_last_id()
        self._looked_at.publish(objects)

    def _save_last_id(self) -> None:
        """After a restart, an id that was published must not come to mean another object."""
        last_id = self._conversation.memory.last_id
        if last_id > self.restart_state.get("last_object_id", 0):
            self.restart_state.save(last_object_id=last_id)

    def _publish_objects(self, objects: Objects) -> None:
        self._save_last_id()
        self._objects.publish(objects)
        if objects.objects and (depth := self._conversation.depth.nearest(objects.stamp_ns)):
            self._used_depth.publish(depth)

    def _is_ours(self, goal: ServerGoalHandle) -> bool:
        """False for a question from another headset, whose graph shares this node."""
        return goal.request.query.headset in ("", self.get_namespace().strip("/"))

    def _is_cancelled(self, goal: ServerGoalHandle) -> bool:
        return goal.is_cancel_requested or self.should_exit or not self._is_active

    def _reset_watchdog(self) -> None:
        """In a live graph, print a traceback and exit unless this is called again in `hang_s`.

        `faulthandler` works even if the hung model holds the GIL.
        """
        if self.restart_state.is_persistent:
            faulthandler.dump_traceback_later(self._lifecycle.hang_s, exit=True)


def main() -> None:
    lower_priority(_NICENESS)  # Speech recognition goes before work ahead.
    # One thread for each waiting goal, and two for cancellations and lifecycle transitions.
    run_node(VlmNode, partial(MultiThreadedExecutor, _MAX_GOALS + 2))


if __name__ == "__main__":
    main()
