"""Builds a query for each utterance, asks the VLM node, and publishes answers and commands."""

import time

from rclpy.executors import Executor
from std_srvs.srv import Trigger

from gaze_core import topics
from gaze_core.camera import Camera
from gaze_core.records import (
    Answer,
    Controls,
    Frame,
    GazeSample,
    Hearing,
    HearingState,
    Query,
    Status,
    Utterance,
)
from gaze_core.ros.controls import ControlsState
from gaze_core.ros.node import GraphNode
from gaze_core.ros.spin import run_node
from gaze_tracker.node_types import SYNCHRONIZER
from gaze_tracker.nodes.ask_client import AskClient
from gaze_tracker.queries import QueryBuilder
from gaze_tracker.settings import QueueSettings
from gaze_tracker.sync.command_gate import CommandGate
from gaze_tracker.sync.first_word_timer import FirstWordTimer
from gaze_tracker.sync.open_questions import OpenQuestions
from gaze_tracker.sync.synchronizer import Synchronizer

_TICK_PERIOD_S = 0.1


class SynchronizerNode(GraphNode):
    def __init__(self) -> None:
        super().__init__(SYNCHRONIZER)
        self._controls = ControlsState(self).follow(self._on_controls)
        builder = QueryBuilder.pick(self.values)
        self.changes.on_change = self._reconfigure
        question_count = self.restart_state.get("question_count", 0)
        self._core = Synchronizer(builder, self.get_namespace().strip("/"), question_count)
        self._open_questions = OpenQuestions(self.restart_state)
        self._timer = FirstWordTimer()
        publish, state = self.outputs.of_records(topics.COMMANDS).publish, self.restart_state
        self._commands = CommandGate(publish, state, live=state.is_persistent)
        self._vlm = AskClient(
            self,
            QueueSettings.pick(self.values),
            self._publish_answer,
            self._commands.cancel_proposal,
        )
        self._utterances = self.outputs.of_records(topics.UTTERANCES)
        self._guesses = self.outputs.of_records(topics.GUESSES)
        self._core.scene_views.on_view = self.outputs.of_records(topics.SCENE_VIEWS).publish
        self._core.on_look = self.outputs.of_records(topics.LOOKS).publish
        self._queries = self.outputs.of_records(topics.QUERIES)
        self._used_frames = self.outputs.of_records(topics.USED_FRAMES)
        self._partial_answers = self.outputs.of_records(topics.PARTIAL_ANSWERS)
        self._answers = self.outputs.of_records(topics.ANSWERS)
        self.subscribe(topics.CAMERA, self._on_camera)
        self.subscribe(topics.FRAMES, self._on_frame)
        self.subscribe(topics.GAZE, self._on_gaze)
        self.subscribe(topics.UTTERANCES, self._on_utterance, catch_up=True)
        self.subscribe(topics.HEARING, self._on_hearing)
        self.subscribe(topics.TYPED_QUESTION, self._on_typed_question)
        self.subscribe(topics.RECORDED_QUERIES, self._on_recorded_query)
        self.create_service(Trigger, topics.CANCEL_SERVICE, self._on_cancel)
        self.create_steady_timer(_TICK_PERIOD_S, self._tick)

    def start(self) -> None:
        self._commands.cancel_from_before_restart()
        for answer in self._open_questions.interrupted():
            self._publish_answer(answer)
        self._core.read("What is this?")  # This loads the classifier.

    def stop(self, executor: Executor) -> None:
        self._cancel_open_questions()

    def _on_controls(self, previous: Controls) -> None:
        current = self._controls.current
        changed = (previous.trial, previous.settings) != (current.trial, current.settings)
        if changed and self._controls.in_study:
            if current.trial not in ("", previous.trial):
                self._core.start_trial(time.monotonic_ns())
            self._cancel_open_questions()
            self._reconfigure()

    def _reconfigure(self) -> None:
        self._commands.cancel_proposal()
        self._core.reconfigure(QueryBuilder.pick(self.values))

    def _on_camera(self, camera: Camera) -> None:
        self._core.camera = camera

    def _on_frame(self, frame: Frame) -> None:
        self.state.counts.frames += 1
        self._timer.add_arrival("frames", frame.stamp_ns, time.time_ns())
        self._submit(self._core.add_frame(frame))

    def _on_gaze(self, sample: GazeSample) -> None:
        self.state.counts.gaze_samples += 1
        self.state.counts.gaze_samples_in_frame += sample.in_frame
        self._timer.add_arrival("gaze", sample.stamp_ns, time.time_ns())
        self._submit(self._core.add_gaze(sample))

    def _on_hearing(self, hearing: Hearing) -> None:
        if hearing.state is HearingState.NO_QUESTION:
            self._commands.end_speech()
        else:
            self._commands.add_speech(hearing.utterance, self._core.read(hearing.utterance.text))
        self._publish_provisional(self._core.provisional_queries.add_hearing(hearing))

    def _on_utterance(self, utterance: Utterance) -> None:
        if self._open_questions.is_redelivery(utterance):
            return
        started_ns, question_id = time.thread_time_ns(), self._core.next_question_id
        self._commands.add_utterance(question_id, utterance, self._core.read(utterance.text))
        self._timer.start(question_id, utterance, time.time_ns())
        self.restart_state.save(question_count=self._core.question_count + 1)
        self._open_questions.add(question_id, utterance)
        self._submit(self._core.add_utterance(utterance))
        self.state.query_cpu_ms = (time.thread_time_ns() - started_ns) / 10**6

    def _on_typed_question(self, text: str) -> None:
        """Publish it as an utterance, so that it is recorded and handled like a spoken one."""
        utterance = self._core.typed_utterance(text)
        self.state.counts.questions += 1
        self._timer.add_typed(utterance, time.time_ns())
        self._utterances.publish(utterance)

    def _on_recorded_query(self, query: Query) -> None:
        """Publish its utterance from here, so that it cannot arrive before the query."""
        self._core.offer_recorded(query)
        self._utterances.publish(query.utterance)

    def _on_cancel(self, request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        count = self._vlm.cancel_all()
        response.success, response.message = count > 0, f"{count} cancelled"
        return response

    def _tick(self) -> None:
        self._submit(self._core.tick(time.monotonic_ns()))
        self._vlm.tick()
        self._commands.tick(time.monotonic_ns())

    def _cancel_open_questions(self) -> None:
        self._submit(self._core.flush())
        self._vlm.cancel_all()
        self._commands.cancel_proposal()

    def _submit(self, queries: list[Query]) -> None:
        for query in queries:
            self._vlm.submit(query)  # First, so that the model does not wait for the topic.
            self._queries.publish(query)
            if self._used_frames.has_subscribers():
                for frame in query.used_frames:
                    self._used_frames.publish(frame)
        self._publish_provisional(self._core.provisional_queries.poll())

    def _publish_provisional(self, queries: list[Query]) -> None:
        for query in queries:
            self._guesses.publish(query)

    def _publish_answer(self, answer: Answer) -> None:
        answer = self._timer.timed(answer, time.time_ns())
        if answer.status is Status.PARTIAL:
            self._partial_answers.publish(answer)
        else:
            self._answers.publish(self._commands.add_answer(answer, time.monotonic_ns()))
            self._open_questions.close(answer.query_id)


def main() -> None:
    run_node(SynchronizerNode)


if __name__ == "__main__":
    main()
