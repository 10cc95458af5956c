"""Starts a recording's clock once every node listens, and ends when every question has."""

import time
from dataclasses import dataclass

from rosgraph_msgs.msg import Clock

from askgaze.configuration import PlaybackSettings
from askgaze.nodes.roster import Roster
from gaze_core import topics
from gaze_core.clock import to_ns
from gaze_core.ros import to_messages
from gaze_core.ros.node import GraphNode, run
from gaze_core.ros.status import HOLD, Phase
from gaze_core.settings import Settings, setting

_PERIOD_S = 0.02
_END_OF_TIME_S = 2**31 - 1


@dataclass(frozen=True)
class ClockSettings(Settings):
    start_s: float = setting(0.0, "The recording's first stamp.", within=(0, _END_OF_TIME_S))


class PlaybackNode(GraphNode):
    def __init__(self) -> None:
        super().__init__("playback")
        self._speed = self.settings(PlaybackSettings).speed
        self._now_s = self.settings(ClockSettings).start_s
        self._roster = Roster(self)
        self._advanced_at: float | None = None
        self._ticks = self.publisher(topics.PLAYBACK_CLOCK)
        self.every(_PERIOD_S, self._advance)

    def _advance(self) -> None:
        if self._advanced_at is None and self._roster.waiting_for():
            return
        wall_s, statuses = time.monotonic(), self._roster.statuses
        step_s = (wall_s - (self._advanced_at or wall_s)) * self._speed
        holds_s = [each.counts[HOLD] / 1000 for each in statuses.values() if HOLD in each.counts]
        self._now_s = max(self._now_s, min([self._now_s + step_s, *holds_s]))
        self._advanced_at = wall_s
        playing = {name for name, each in statuses.items() if each.phase is Phase.PLAYING}
        # Questions timed after everything else has played need not be waited for.
        stamp_ns = to_ns(self._now_s if playing - {"questions"} else _END_OF_TIME_S)
        self._ticks.publish(Clock(clock=to_messages.time(stamp_ns)))
        if not playing and self._all_heard() and self._all_answered():
            self.done = True

    def _all_heard(self) -> bool:
        statuses = self._roster.statuses
        played = statuses["audio"].counts.get("published", 0)
        return "transcriber" not in statuses or self._roster.total("chunks heard") >= played

    def _all_answered(self) -> bool:
        asked = self._roster.total("questions")
        return all(s.counts.get("answers", asked) >= asked for s in self._roster.statuses.values())


def main() -> None:
    run(PlaybackNode)


if __name__ == "__main__":
    main()
