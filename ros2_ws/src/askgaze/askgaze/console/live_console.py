"""What stands behind the live view, and behind a session's two screens."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from threading import RLock

from askgaze.console.conversation import Conversation, Exchange
from askgaze.console.health import HealthMonitor
from gaze_core import images
from gaze_core.errors import InputError
from gaze_core.files.jsonl import JsonObject
from gaze_core.outcomes import MAX_QUESTION_CHARACTERS
from gaze_core.records import Controls
from gaze_study.session import Session
from gaze_study.session_state import SessionStage
from gaze_study.validation_target import target_picture

_WATCHED_FOR_S = 3.0


class LiveConsole:
    """Hold `lock` to change it: the site has a thread of its own.

    `waiting_for` names what keeps a trial from starting. `controls` is None in a replay.
    """

    def __init__(
        self,
        health: HealthMonitor,
        session: Session | None,
        controls: Controls | None,
        waiting_for: Callable[[], list[str]],
        ask: Callable[[str], None],
        set_controls: Callable[[Controls], None],
    ) -> None:
        self.lock, self.conversation, self.health = RLock(), Conversation(), health
        self.pages = {"/": "watching.html"}
        if session:
            self.pages["/participant"] = "participant.html"
        self.session, self._controls = session, controls
        self._waiting_for, self._ask, self._set_controls = waiting_for, ask, set_controls
        self._overlay: tuple[int, bytes] = 0, b""
        self._watched_at = -_WATCHED_FOR_S
        self._control(session.controls() if session else controls)

    @property
    def has_overlay_viewer(self) -> bool:
        return time.monotonic() - self._watched_at < _WATCHED_FOR_S

    def show(self, overlay: bytes) -> None:
        self._overlay = self._overlay[0] + 1, overlay

    def keep(self, exchange: Exchange | None) -> None:
        if exchange and self.session:
            self.session.add_question(exchange.fields(), time.time_ns())

    def state(self, asked: dict[str, str]) -> JsonObject:
        with self.lock:
            if asked.get("overlay"):
                self._watched_at = time.monotonic()
            paused = bool(self._controls and self._controls.paused)
            return {
                "paused": paused,
                "actions": self._actions(),
                "waiting_for": self._waiting_for(),
                "health": self.health.lights(time.monotonic(), paused),
                "overlay": self._overlay[0],
                "exchanges": [self._shown(each) for each in self.conversation.exchanges.values()],
                "session": self.session and self.session.view(),
            }

    def act(self, action: str, given: JsonObject) -> None:
        with self.lock:
            if action not in self._actions():
                raise InputError("That cannot be done now.")
            if action == "ask":
                if not 0 < len(text := given["text"].strip()) <= MAX_QUESTION_CHARACTERS:
                    raise InputError(
                        f"A question is from 1 to {MAX_QUESTION_CHARACTERS} characters."
                    )
                self._ask(text.encode(errors="replace").decode().replace("\0", " "))
            elif self.session:
                self.session.act(action, given, time.time_ns())
                self._control(self.session.controls())
            elif self._controls:
                self._control(replace(self._controls, paused=action == "pause"))

    def media(self, name: str) -> bytes | None:
        with self.lock:
            views = {
                _view_name(each, number): view
                for each in self.conversation.exchanges.values()
                for number, view in enumerate(each.answer.views if each.answer else ())
            }
        if name == "target.png":
            return _target()
        return self._overlay[1] if name == "overlay.jpg" else views.get(name)

    def _actions(self) -> list[str]:
        paused = bool(self._controls and self._controls.paused)
        if not self.session:
            switch = [] if self._controls is None else ["resume" if paused else "pause"]
            return switch if paused or self._waiting_for() else [*switch, "ask"]
        actions = [a for a in self.session.actions() if a != "start" or not self._waiting_for()]
        return actions + ["ask"] * (self.session.history.stage is SessionStage.TRIAL and not paused)

    def _control(self, controls: Controls | None) -> None:
        self._controls = controls
        if controls:
            self._set_controls(controls)

    def _shown(self, exchange: Exchange) -> JsonObject:
        views = range(len(exchange.answer.views) if exchange.answer else 0)
        last = self.session.history.last if self.session else None
        return exchange.fields() | {
            "views": [_view_name(exchange, number) for number in views],
            "in_trial": bool(last and exchange.asked.start_ns in last.questions),
        }


def _view_name(exchange: Exchange, number: int) -> str:
    return f"view-{exchange.asked.start_ns}-{number}.png"


@cache
def _target() -> bytes:
    return images.to_png(target_picture())
