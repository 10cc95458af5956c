"""Draws the demo scene on first use, and plays it like any recording."""

from gaze_core.ros.spin import run_node
from gaze_sim.demo_scene import demo_recording
from gaze_sim.node_types import DEMO_PLAYER
from gaze_tracker.nodes.player import PlayerNode


class DemoPlayerNode(PlayerNode):
    def __init__(self) -> None:
        super().__init__(DEMO_PLAYER)

    def start(self) -> None:
        self.values["recording"] = str(demo_recording())
        super().start()


def main() -> None:
    run_node(DemoPlayerNode)


if __name__ == "__main__":
    main()
