"""Serves the console in the browser, and in a study conducts the session."""

import json
import sys
import time
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from rclpy.executors import Executor
from std_msgs.msg import String

from askgaze.configuration import ConsoleSettings, SessionSettings
from askgaze.console.health import HealthMonitor, Report
from askgaze.console.live_console import LiveConsole
from askgaze.console.routes import console_site
from askgaze.nodes.roster import Roster
from gaze_core import topics
from gaze_core.camera import Camera, camera_for
from gaze_core.files.jsonl import JsonObject
from gaze_core.messages import from_messages
from gaze_core.records import Controls
from gaze_core.ros import to_messages
from gaze_core.ros.node import GraphNode, run
from gaze_core.ros.status import CONDITION, NodeStatus, Phase, checksum
from gaze_core.settings import Settings, setting
from gaze_core.settings.geometry import CameraSettings
from gaze_study.session import Session, event_marker
from gaze_study.storage import Study

_TICK_S = 0.1


@dataclass(frozen=True)
class LiveSettings(Settings):
    live: int = setting(0, "1 if the sources can be paused.", within=(0, 1))


class ConsoleNode(GraphNode):
    def __init__(self) -> None:
        super().__init__("console")
        self._port = self.memory.get("port", self.settings(ConsoleSettings).console_port)
        self._lens = self.settings(CameraSettings)
        self._camera: Camera | None = None
        self._serving = ExitStack()
        self._roster = Roster(self, self._on_status)
        self._untold: deque[JsonObject] = deque()
        session = self._session()
        self._typed, self._controls = self.publisher(topics.TYPED), self.publisher(topics.CONTROLS)
        self._desk = desk = LiveConsole(
            HealthMonitor(self._roster.names),
            session,
            self.controls if self.settings(LiveSettings).live else None,
            self._waiting_for,
            lambda text: self._typed.publish(String(data=text)),
            self._set_controls,
        )
        self.subscribe(topics.UTTERANCES, self._locked(self._on_utterance))
        self.subscribe(topics.PARTIAL_ANSWERS, self._locked(self._on_answer))
        self.subscribe(topics.ANSWERS, self._locked(self._on_answer))
        self.subscribe(topics.ANSWER_AUDIO, self._locked(self._on_speech))
        self.subscribe_while(
            lambda: desk.has_overlay_viewer, topics.OVERLAY_JPEG, lambda m: desk.show(bytes(m.data))
        )
        if session:
            self._conduct(session)

    def start(self) -> None:
        site = self._serving.enter_context(console_site(self._desk, self._port).on_a_thread())
        self.memory.keep(port=site.port)
        print(f"Console: {site.url}", file=sys.stderr)

    def stop(self, executor: Executor) -> None:
        self._serving.close()

    def _session(self) -> Session | None:
        if not (given := self.settings(SessionSettings)).study:
            return None
        study = Study(Path(given.study))
        participant = study.participant(given.participant)
        return Session(study.design, participant, self._untold.append, time.time_ns())

    def _conduct(self, session: Session) -> None:
        self._journal, self._markers = map(self.publisher, (topics.JOURNAL, topics.EVENT_MARKERS))
        self.subscribe(topics.CAMERA, lambda m: setattr(self, "_camera", from_messages.camera(m)))
        self.subscribe(
            topics.GAZE, self._locked(lambda m: session.add_gaze(from_messages.gaze_sample(m)))
        )
        on_frame = self._locked(partial(self._on_frame, session))
        self.subscribe_while(lambda: session.is_measuring, topics.FRAMES, on_frame, "preview")
        self.every(_TICK_S, partial(self.surviving(self._locked(self._tick)), session))

    def _locked(self, callback: Callable[[Any], None]) -> Callable[[Any], None]:
        def locked(message: Any) -> None:
            with self._desk.lock:
                callback(message)

        return locked

    def _waiting_for(self) -> list[str]:
        waiting, vlm = self._roster.waiting_for(), self._roster.statuses.get("vlm")
        if self.in_study and vlm and vlm.counts.get(CONDITION) != checksum(self.controls.settings):
            return sorted({*waiting, "vlm"})
        return waiting

    def _set_controls(self, controls: Controls) -> None:
        self.keep_controls(controls)
        self._controls.publish(to_messages.controls(controls))

    def _on_status(self, node: str, status: NodeStatus) -> None:
        starting = status.phase is Phase.STARTING and not status.warning
        with self._desk.lock:
            self._desk.health.add(
                node, Report(time.monotonic(), starting, status.warning, status.counts)
            )

    def _on_utterance(self, message: Any) -> None:
        self._desk.keep(self._desk.conversation.add_question(from_messages.utterance(message)))

    def _on_answer(self, message: Any) -> None:
        answer = from_messages.answer(message)
        self._desk.keep(self._desk.conversation.add_answer(answer, time.time_ns()))

    def _on_speech(self, message: Any) -> None:
        sound = from_messages.audio_chunk(message)
        self._desk.keep(self._desk.conversation.add_speech(sound, time.time_ns()))

    def _on_frame(self, session: Session, message: Any) -> None:
        frame = from_messages.frame(message)
        session.add_frame(
            frame, camera_for(self._lens, frame.width_px, frame.height_px, self._camera)
        )

    def _tick(self, session: Session) -> None:
        """Events wait for the recorder."""
        session.tick(time.time_ns())
        while self._untold and all(
            e.get_subscription_count() for e in (self._journal, self._markers)
        ):
            self._journal.publish(String(data=json.dumps(event := self._untold.popleft())))
            if text := event_marker(event):
                self._markers.publish(String(data=text))


def main() -> None:
    run(ConsoleNode)


if __name__ == "__main__":
    main()
